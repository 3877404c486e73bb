<?php
// Files that belong to no plugin or theme: core, loose PHP and logs.

namespace SiteOps;

const RUNNABLE = '/\.(php[0-9]*|pht|phtml|phar)$/iD';
const MOST_LOOSE_FILES = 10000;
const LONGEST_LOG_READ = 32 * 1024 * 1024;
const NOT_LOOSE = [
    'plugins', 'themes', 'mu-plugins', 'cache', 'wps-cache', 'wphb-cache', 'updraft', 'upgrade-temp-backup',
    'umbrella-upgrade-temp-backup',
];
const KNOWN_IN_ROOT = [
    'index.php', 'wp-activate.php', 'wp-blog-header.php', 'wp-comments-post.php', 'wp-config.php', 'wp-config-sample.php',
    'wp-cron.php', 'wp-links-opml.php', 'wp-load.php', 'wp-login.php', 'wp-mail.php', 'wp-settings.php', 'wp-signup.php',
    'wp-trackback.php', 'xmlrpc.php',
];

// Path => [MD5, SHA-256]: the official list has the first, and audit records use the second.
function core_files(): object
{
    $core = folders()->core;
    $hashes = [];
    foreach (preg_grep('/\.(php|html|txt)$/iD', names_in($core) ?? []) as $name) {
        $hashes[encode_name($name)] = file_digests("$core/$name", ['md5', 'sha256']);
    }
    foreach (['wp-admin', 'wp-includes'] as $folder) {
        foreach (is_dir("$core/$folder") ? walk("$core/$folder", $folder) : [] as $path => [$file]) {
            if (!in_array(basename($file), IGNORED_FILES, true)) {
                $hashes[encode_name($path)] = file_digests($file, ['md5', 'sha256']);
            }
        }
    }
    return (object) $hashes;
}

function loose_files(): object
{
    $hashes = [];
    foreach (loose_candidates() as $path => [$file]) {
        if (preg_match(RUNNABLE, $path) && ($hash = file_hash($file))) {
            $hashes[encode_name($path)] = $hash;
            if (count($hashes) >= MOST_LOOSE_FILES) {
                break;
            }
        }
    }
    return (object) $hashes;
}

// Paths start at the content folder, so a file in the site root is "../name.php".
function loose_candidates(): \Generator
{
    $content = folders()->content;
    foreach (array_unique([folders()->root, folders()->core]) as $folder) {
        foreach (array_diff(names_in($folder) ?? [], KNOWN_IN_ROOT) as $name) {
            yield relative_path(realpath($content) ?: $content, "$folder/$name") => ["$folder/$name"];
        }
    }
    foreach (array_diff(names_in($content) ?? [], NOT_LOOSE) as $name) {
        if (!in_array("$content/$name", [folders()->plugins, folders()->mu_plugins], true)) {
            yield from is_dir("$content/$name") ? walk("$content/$name", $name) : [$name => ["$content/$name"]];
        }
    }
}

function relative_path(string $from, string $to): string
{
    [$from, $to] = [explode('/', $from), explode('/', $to)];
    while ($from && $to && $from[0] === $to[0]) {
        array_shift($from);
        array_shift($to);
    }
    return implode('/', array_merge(array_fill(0, count($from), '..'), $to));
}

function error_logs(): array
{
    $files = [folders()->content . '/debug.log', is_string(WP_DEBUG_LOG) ? WP_DEBUG_LOG : ''];
    foreach ([folders()->root, folders()->core, folders()->core . '/wp-admin'] as $folder) {
        array_push($files, "$folder/error_log", "$folder/php_errorlog");
    }
    $logs = [];
    foreach (array_unique(array_map('realpath', array_filter($files, 'is_file'))) as $file) {
        $name = encode_name(relative_path(folders()->root, $file));
        $logs[] = ['name' => $name, 'size' => filesize($file), 'lines' => count_lines($file)];
    }
    return $logs;
}

// A log can be gigabytes long. Past the limit the count is an estimate from its start.
function count_lines(string $file): int
{
    $handle = @fopen($file, 'rb');
    $lines = $read = 0;
    while ($handle && $read < LONGEST_LOG_READ && strlen($piece = (string) fread($handle, 1024 * 1024))) {
        $lines += substr_count($piece, "\n");
        $read += strlen($piece);
    }
    return $read < LONGEST_LOG_READ ? $lines : (int) ($lines * (filesize($file) / $read));
}

function folder_size(string $folder): int
{
    $size = 0;
    foreach (walk($folder, '') as [$file, $type]) {
        $size += $type === 'file' ? filesize($file) : 0;
    }
    return $size;
}
