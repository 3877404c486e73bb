<?php
// Place a must-use plugin, or remove it when there is no code. Returns whether it was there before.

namespace SiteOps;

function main(array $arguments): bool
{
    $file = folders()->mu_plugins . '/' . $arguments['name'];
    $existed = is_file($file) || is_link($file);
    if ($arguments['code'] !== null) {
        place($file, $arguments['code']);
    } elseif ($existed) {
        if (!@unlink($file)) {
            fail('not_writable', "This login may not delete $file.");
        }
        @rmdir(dirname($file));
    }
    return $existed;
}

function place(string $file, string $code): void
{
    if (function_exists('token_get_all')) {
        // Throws on code that this PHP cannot parse, which would take the whole site down.
        token_get_all($code, TOKEN_PARSE);
    }
    $folder = dirname($file);
    wp_mkdir_p($folder);
    $draft = "$folder/.siteops-" . bin2hex(random_bytes(8));
    $written = @file_put_contents($draft, $code) === strlen($code)
        && protect_like_config($draft)
        // OPcache notices a new version only by a new time.
        && @touch($draft, max(time(), (int) @filemtime($file) + 1))
        && @rename($draft, $file);
    if (!$written) {
        @unlink($draft);
        fail('not_writable', "Could not write $file. Check the folder's permissions and the free disk space.");
    }
}

// The settings may hold a secret, and the web server can read whatever is set up as wp-config.php is.
function protect_like_config(string $file): bool
{
    $config = folders()->config_file;
    $alike = fileowner($config) === fileowner($file)
        && (filegroup($config) === filegroup($file) || @chgrp($file, filegroup($config)));
    return @chmod($file, $alike ? fileperms($config) & 0644 | 0600 : 0644);
}
