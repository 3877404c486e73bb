<?php
// What a copy has to know of a site. WordPress is not loaded, so the site may be broken or not yet installed.

namespace SiteOps;

function main(array $arguments): array
{
    $tables = site_tables($arguments['tables']);
    $fixed = fn ($name) => parse_url((string) setting($name), PHP_URL_HOST) ? rtrim(setting($name), '/') : '';
    $stored = fn ($name) => rtrim((string) stored_option($tables, $name), '/');
    $mu_plugins = setting('WPMU_PLUGIN_DIR', WP_CONTENT_DIR . '/mu-plugins');
    return [
        'stored_home' => $stored('home'),
        'stored_siteurl' => $stored('siteurl'),
        'fixed_home' => $fixed('WP_HOME'),
        'fixed_siteurl' => $fixed('WP_SITEURL'),
        'fixed_content_url' => $fixed('WP_CONTENT_URL'),
        'fixed_network' => (string) setting('DOMAIN_CURRENT_SITE'),
        'is_network' => isset($tables['blogs'], $tables['site']),
        'blog_public' => stored_option($tables, 'blog_public'),
        'identity' => identity(),
        'origin' => stored_option($tables, $arguments['origin_option']),
        'own_plugins' => array_values(array_filter(@scandir($mu_plugins) ?: [], fn ($name) => fnmatch($arguments['own_plugins'], $name))),
        'private_paths' => array_map(__NAMESPACE__ . '\encode_name', [...configuration_files(), ...other_sites(folders()->root, 3)]),
    ];
}

// The same for two sites that use the very same tables, however each of them logs in.
function identity(): string
{
    $made = 'SELECT CREATE_TIME FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ' . literal(table_prefix() . 'options');
    return hash('sha256', serialize([table_prefix(), rows("SELECT @@hostname, @@port, DATABASE(), ($made LIMIT 1) AS made", 'identify the database')]));
}

// wp-config.php and whatever it loads.
function configuration_files(): array
{
    $core = '~^' . preg_quote(folders()->core, '~') . '/(wp-includes/|wp-load\.php$|wp-settings\.php$)~';
    return array_values(array_filter(get_included_files(), fn ($file) => is_file($file) && !preg_match($core, $file)));
}

// Hosts often put staging, or another domain's site, in a folder of this one.
function other_sites(string $folder, int $depth): array
{
    $found = [];
    foreach (array_diff(@scandir($folder) ?: [], ['.', '..', 'wp-admin', 'wp-includes']) as $name) {
        $path = "$folder/$name";
        if (!@is_dir($path) || realpath($path) === folders()->core) {
            continue;
        }
        if (@is_file("$path/wp-load.php") && @is_file("$path/wp-includes/version.php")) {
            $found[] = $path;
        } elseif ($depth > 1) {
            array_push($found, ...other_sites($path, $depth - 1));
        }
    }
    return $found;
}
