<?php
// Where the site's folders are, by its configuration.

namespace SiteOps;

function main(array $arguments): array
{
    $home = getcwd();
    $prefix = table_prefix();
    $content = plain_path(WP_CONTENT_DIR);
    $paths = [
        'home' => $home,
        'project' => project_folder(),
        'root' => folders()->root,
        'core' => folders()->core,
        'config_file' => folders()->config_file,
        'content' => $content,
        'plugins' => plain_path(setting('WP_PLUGIN_DIR', "$content/plugins")),
        'mu_plugins' => plain_path(setting('WPMU_PLUGIN_DIR', "$content/mu-plugins")),
        'themes' => "$content/themes",
        'uploads' => defined('UPLOADS') ? plain_path(ABSPATH . UPLOADS) : "$content/uploads",
    ];
    $login = array_map(__NAMESPACE__ . '\setting', ['DB_HOST', 'DB_NAME', 'DB_USER', 'DB_PASSWORD']);
    return array_map(__NAMESPACE__ . '\encode_name', $paths) + [
        'table_prefix' => $prefix,
        'multisite' => (bool) setting('MULTISITE', false),
        'database_login' => hash('sha256', serialize($login)),
    ];
}

// Bedrock and its kin keep their settings and libraries beside the web root.
function project_folder(): string
{
    $above = dirname(folders()->root);
    $uses_composer = strpos(file_get_contents(folders()->config_file), 'vendor/autoload.php') !== false;
    return $uses_composer && @is_file("$above/composer.json") ? $above : folders()->root;
}

// The last name is not resolved: if it is a link, it has to be seen as one.
function plain_path(string $path): string
{
    $path = rtrim($path, '/');
    if (in_array(basename($path), ['.', '..'], true)) {
        return realpath($path) ?: $path;
    }
    $is_inside = strpos($path, folders()->root . '/') === 0 && !preg_match('~/\.{0,2}/~', $path);
    return $is_inside ? $path : (realpath(dirname($path)) ?: dirname($path)) . '/' . basename($path);
}
