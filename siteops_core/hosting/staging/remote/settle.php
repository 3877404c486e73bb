<?php
// Say what WordPress makes of the new tables.

namespace SiteOps;

function main(array $arguments): array
{
    global $wpdb;
    return [
        'home' => rtrim((string) $wpdb->get_var("SELECT option_value FROM $wpdb->options WHERE option_name = 'home'"), '/'),
        'has_roles' => (bool) get_option("{$wpdb->prefix}user_roles"),
    ];
}
