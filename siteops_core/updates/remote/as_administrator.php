<?php
// Paid plugins load their updaters only for an administrator in wp-admin, or for cron, so this run is both.

namespace SiteOps;

define('WP_ADMIN', true);
define('DOING_CRON', true);
$_SERVER['PHP_SELF'] = '/wp-admin/update-core.php';

function act_as_administrator(): void
{
    require_once ABSPATH . 'wp-admin/includes/admin.php';
    require_once ABSPATH . 'wp-admin/includes/class-wp-upgrader.php';
    // Under cron, asking for the latest version would start WordPress's own unattended updates.
    remove_all_actions('wp_maybe_auto_update');
    foreach (['_maybe_update_core', '_maybe_update_plugins', '_maybe_update_themes'] as $lookup) {
        remove_action('admin_init', $lookup);
    }
    $administrators = get_users(['role' => 'administrator', 'number' => 1, 'orderby' => 'ID', 'fields' => 'ID']);
    wp_set_current_user((int) reset($administrators));

    $stay = function () {
        throw new \RuntimeException('A redirect is followed by an exit.');
    };
    add_filter('wp_redirect', $stay);
    try {
        do_action('admin_init');
    } catch (\Throwable $error) {
        // A plugin's welcome screen is no reason to leave the site without updates.
    }
    remove_filter('wp_redirect', $stay);
}
