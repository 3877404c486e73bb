<?php
/*
Plugin Name: SiteOps maintenance page
Description: Answers visitors with 503 until the site is activated again. Administrators can still sign in and work.
*/

defined('ABSPATH') || exit;

add_action('init', function () {
    $page = $GLOBALS['pagenow'] ?? '';
    // wp-admin sends strangers to the login page, except for these two, which serve visitors.
    $is_way_in = $page === 'wp-login.php' || (is_admin() && !in_array($page, ['admin-ajax.php', 'admin-post.php'], true));
    if (PHP_SAPI === 'cli' || wp_doing_cron() || $is_way_in || current_user_can('manage_options')) {
        return;
    }
    defined('DONOTCACHEPAGE') || define('DONOTCACHEPAGE', true);
    status_header(503);
    nocache_headers();
    header('Retry-After: 3600');
    header('Content-Type: text/html; charset=utf-8');
    echo json_decode(base64_decode('%SETTINGS%'), true)['page'];
    exit;
}, PHP_INT_MIN + 1);
