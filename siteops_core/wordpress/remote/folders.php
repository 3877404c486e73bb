<?php
// Where the parts of a site are. None can be assumed from another.

namespace SiteOps;

const WEB_ROOTS = ['.', 'web', 'public', 'public_html', 'htdocs', 'httpdocs', 'www', 'html'];

// Absolute paths with no trailing slash. Only WordPress knows the last three, so they are null until it has booted.
final class Folders
{
    public string $root;
    public string $core;
    public string $config_file;
    public ?string $content = null;
    public ?string $plugins = null;
    public ?string $mu_plugins = null;
}

function folders(): Folders
{
    static $folders;
    return $folders ??= find_folders(getcwd());
}

function find_folders(string $home): Folders
{
    foreach (WEB_ROOTS as $root) {
        foreach (array_merge(core_named_by_index("$home/$root"), ['.', 'wp', 'wordpress']) as $core) {
            if (@is_file("$home/$root/$core/wp-load.php") && @is_file("$home/$root/$core/wp-includes/version.php")) {
                $folders = new Folders();
                $folders->root = realpath("$home/$root");
                $folders->core = realpath("$home/$root/$core");
                $folders->config_file = find_config($folders->core);
                return $folders;
            }
        }
    }
    fail('no_wordpress', "WordPress was not found in $home. Give the folder that holds wp-load.php.");
}

function core_named_by_index(string $root): array
{
    $index = @is_file("$root/index.php") ? (string) @file_get_contents("$root/index.php", false, null, 0, 8192) : '';
    return preg_match('~^\s*require[^;]*[\'"]([^\'"]+)/wp-blog-header\.php[\'"]~m', $index, $match) ? [$match[1]] : [];
}

// The same rule as wp-load.php: the folder above counts unless it is another installation.
function find_config(string $core): string
{
    $above = dirname($core);
    if (is_file("$core/wp-config.php")) {
        return "$core/wp-config.php";
    }
    if (@is_file("$above/wp-config.php") && !@is_file("$above/wp-settings.php")) {
        return "$above/wp-config.php";
    }
    fail('no_wordpress', "There is no wp-config.php in $core or the folder above it.");
}
