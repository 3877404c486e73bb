<?php
// Plugins, must-use plugins, drop-ins and themes, read from their headers. None of their code runs.

namespace SiteOps;

const MOST_FILES_TO_VERIFY = 150000;

// A folder that is there but closed to us must not read as "nothing installed".
function installed_in(string $folder): array
{
    $names = is_dir($folder) ? names_in($folder) : [];
    return $names ?? fail(STEP_WORDPRESS, "This login may not read $folder.");
}

function is_php(string $file): bool
{
    return substr($file, -4) === '.php' && is_file($file);
}

function headers(string $file): array
{
    $headers = ['title' => 'Plugin Name', 'version' => 'Version', 'update_uri' => 'Update URI'];
    return is_readable($file) ? get_file_data($file, $headers) : array_fill_keys(array_keys($headers), '');
}

function component(string $name, string $file, array $headers, string $status, ?string $hash): array
{
    return ['name' => encode_name($name), 'file' => encode_name($file), 'status' => $status, 'hash' => $hash] + $headers;
}

// get_plugins() would hide dot-named plugins and folders that have lost their main file.
function plugins(): array
{
    $listed = $folders = [];
    $room = MOST_FILES_TO_VERIFY;
    foreach (installed_in(folders()->plugins) as $name) {
        $top = folders()->plugins . "/$name";
        $main_files = main_files($name);
        if (!$main_files && (!is_dir($top) || in_array($name, IGNORED_FOLDERS, true))) {
            continue;
        }
        $entries = entries($top, "plugins/$name");
        $hash = set_hash($entries);
        $slug = is_dir($top) ? $name : substr($name, 0, -4);
        foreach ($main_files as $file => $headers) {
            $unique = isset($listed[$slug]) ? $file : $slug;
            $listed[$unique] = component($unique, $file, $headers, plugin_status($file), $hash);
        }
        $fits = count($entries) <= $room;
        $room -= $fits ? count($entries) : 0;
        $folders[] = (reset($main_files) ?: ['version' => stable_tag("$top/readme.txt")]) + [
            'slug' => encode_name($slug),
            'has_main_file' => (bool) $main_files,
            'is_folder' => is_dir($top),
            'files' => $fits && is_dir($top) ? content_hashes($entries, "plugins/$name/") : null,
        ];
    }
    return ['listed' => array_values($listed), 'folders' => $folders];
}

// File => headers. A folder can hold several plugins; the one named after it comes first.
function main_files(string $name): array
{
    $top = folders()->plugins . "/$name";
    $inside = array_map(fn ($file) => "$name/$file", array_unique(array_merge(["$name.php"], names_in($top) ?? [])));
    $found = [];
    foreach (is_dir($top) ? $inside : [$name] as $file) {
        $path = folders()->plugins . "/$file";
        if (is_php($path) && ($headers = headers($path))['title'] !== '') {
            $found[$file] = $headers;
        }
    }
    return $found;
}

function stable_tag(string $readme): string
{
    return is_file($readme) && is_readable($readme) ? get_file_data($readme, ['Stable tag'])[0] : '';
}

// An official list knows nothing of links, so here a linked file counts by its content.
function content_hashes(array $entries, string $prefix): object
{
    $hashes = [];
    foreach ($entries as $path => [$hash, $link]) {
        $hashes[encode_name((string) substr($path, strlen($prefix)))] = $link ? file_hash($link) ?? $hash : $hash;
    }
    return (object) $hashes;
}

function plugin_status(string $file): string
{
    if (is_multisite() && array_key_exists($file, (array) get_site_option('active_sitewide_plugins'))) {
        return 'active-network';
    }
    return in_array($file, (array) get_option('active_plugins'), true) ? 'active' : 'inactive';
}

function must_use_plugins(): array
{
    $folder = folders()->mu_plugins;
    $names = installed_in($folder);
    $plugins = [];
    foreach ($names as $file) {
        // Like WordPress, pass over the "Silence is golden" placeholder.
        if (!is_php("$folder/$file") || ($file === 'index.php' && filesize("$folder/$file") <= 30)) {
            continue;
        }
        $slug = substr($file, 0, -4);
        $entries = [];
        foreach ($names as $name) {
            if (is_dir("$folder/$name") ? $name === $slug : strpos($name, "$slug.") === 0) {
                $entries += entries("$folder/$name", "mu-plugins/$name");
            }
        }
        $plugins[] = component($slug ?: $file, $file, headers("$folder/$file"), 'must-use', set_hash($entries));
    }
    return $plugins;
}

function must_use_names(): object
{
    $folder = folders()->mu_plugins;
    $names = array_map(fn ($name) => encode_name($name) . (is_dir("$folder/$name") ? '/' : ''), installed_in($folder));
    return (object) array_fill_keys($names, true);
}

function dropins(): array
{
    require_once ABSPATH . 'wp-admin/includes/plugin.php';
    $dropins = [];
    foreach (array_keys(_get_dropins()) as $name) {
        $file = folders()->content . "/$name";
        if (is_file($file)) {
            $dropins[] = component($name, $name, headers($file), 'dropin', set_hash(entries($file, $name)));
        }
    }
    return $dropins;
}

function themes(): array
{
    installed_in(get_theme_root());
    $statuses = [get_stylesheet() => 'active'] + [get_template() => 'parent'];
    $themes = [];
    foreach (wp_get_themes(['errors' => null]) as $slug => $theme) {
        $themes[] = [
            'name' => encode_name($slug),
            'title' => (string) $theme->get('Name'),
            'status' => $statuses[$slug] ?? 'inactive',
            'version' => (string) $theme->get('Version'),
            'hash' => set_hash(entries($theme->get_stylesheet_directory(), "themes/$slug")),
        ];
    }
    return $themes;
}
