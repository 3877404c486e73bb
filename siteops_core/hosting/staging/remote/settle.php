<?php
// Forget what was cached of the old tables, and say what WordPress now makes of the new ones.

namespace SiteOps;

function main(array $arguments): array
{
    global $wpdb;
    wp_cache_flush();
    return [
        'home' => rtrim((string) $wpdb->get_var("SELECT option_value FROM $wpdb->options WHERE option_name = 'home'"), '/'),
        'has_roles' => (bool) get_option("{$wpdb->prefix}user_roles"),
    ];
}
