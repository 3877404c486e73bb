<?php
// Where a plugin or theme is installed and switched on. On a network, every site counts.

namespace SiteOps;

// From the table, since switching to each of thousands of sites would keep all their options in memory.
function stored_option(int $site, string $name): ?string
{
    global $wpdb;
    $table = $wpdb->get_blog_prefix($site) . 'options';
    return $wpdb->get_var($wpdb->prepare("SELECT option_value FROM $table WHERE option_name = %s", $name));
}

function active_on(int $site): array
{
    return array_filter((array) maybe_unserialize(stored_option($site, 'active_plugins')), 'is_string');
}

function active_on_network(): array
{
    return is_multisite() ? array_keys((array) get_site_option('active_sitewide_plugins', [])) : [];
}

function on_site(int $site, callable $step): void
{
    is_multisite() && switch_to_blog($site);
    $step();
    is_multisite() && restore_current_blog();
}

function belonging_to(string $slug, array $files): array
{
    return array_values(array_filter($files, fn ($file) => $file === "$slug.php" || strpos($file, "$slug/") === 0));
}

// The one that is named after the folder comes first.
function plugin_files(string $slug): array
{
    require_once ABSPATH . 'wp-admin/includes/plugin.php';
    wp_cache_delete('plugins', 'plugins');
    $files = belonging_to($slug, array_keys(get_plugins()));
    $files = preg_grep('~/~', $files) ?: $files;
    return array_values(array_unique(array_merge(array_intersect(["$slug/$slug.php"], $files), $files)));
}

function required_by(string $file): array
{
    return array_filter(array_map('trim', explode(',', get_file_data(WP_PLUGIN_DIR . "/$file", ['Requires Plugins'])[0])));
}

function fail_if_error($result): void
{
    if (is_wp_error($result)) {
        fail('refused', html_entity_decode(strip_tags(str_replace('</p>', ' ', $result->get_error_message())), ENT_QUOTES));
    }
}
