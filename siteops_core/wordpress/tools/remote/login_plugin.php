<?php
/*
Plugin Name: SiteOps login link
Description: Signs one user in once, within five minutes, and then deletes itself.
*/

defined('ABSPATH') || exit;

add_action('init', function () {
    global $wpdb;
    $link = json_decode(base64_decode('%SETTINGS%'), true);
    $token = $_GET['siteops_login'] ?? null;
    $is_expired = time() >= $link['expires'];
    // Link checkers ask with HEAD, which must not use the link up.
    $is_ours = is_string($token) && ($_SERVER['REQUEST_METHOD'] ?? '') === 'GET'
        && hash_equals($link['hash'], hash('sha256', $token));
    if (!$is_ours && !$is_expired) {
        return;
    }
    // Only one of two requests at once deletes the row, and that holds where the web server may not delete this file.
    $is_first = $wpdb->delete("{$wpdb->base_prefix}options", ['option_name' => $link['option']]) === 1;
    @unlink(__FILE__);
    if ($is_ours && $is_first && !$is_expired && get_userdata($link['user_id'])) {
        nocache_headers();
        wp_set_auth_cookie($link['user_id']);
        wp_safe_redirect(admin_url());
        exit;
    }
}, PHP_INT_MIN);
