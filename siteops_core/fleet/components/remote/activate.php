<?php
// Switches a plugin on, or switches to a theme, as wp-admin does.

namespace SiteOps;

function main(array $arguments): bool
{
    act_as_administrator();
    $slug = decode_name($arguments['slug']);
    $network = $arguments['network'] && is_multisite();
    $arguments['type'] === 'theme' ? use_theme($slug, $network) : use_plugin(plugin_files($slug)[0], $network);
    return true;
}

function use_plugin(string $file, bool $network): void
{
    $active = array_merge(active_on_network(), $network ? [] : active_on(get_current_blog_id()));
    if ($missing = array_diff(required_by($file), array_map('dirname', $active))) {
        fail('refused', 'It needs the plugin ' . reset($missing) . ', which is not active.');
    }
    $result = activate_plugin($file, '', $network);
    // A plugin that printed something is active all the same, and the check that follows judges it.
    if (is_wp_error($result) && $result->get_error_code() !== 'unexpected_output') {
        fail_if_error($result);
    }
}

function use_theme(string $slug, bool $network): void
{
    fail_if_error(wp_get_theme($slug)->errors());
    function_exists('validate_theme_requirements') && fail_if_error(validate_theme_requirements($slug));
    $network ? \WP_Theme::network_enable_theme($slug) : switch_theme($slug);
}
