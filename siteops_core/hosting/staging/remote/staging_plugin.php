<?php
/*
Plugin Name: SiteOps staging
Description: This is a copy of a live site, so it sends no mail and asks search engines to stay away.
*/

// A push from the host's own panel carries this file to the live site, where it must do nothing.
if (rtrim(get_option('home'), '/') === json_decode(base64_decode('%SETTINGS%'), true)['live_home']) {
    return;
}

add_filter('pre_wp_mail', '__return_true', PHP_INT_MAX);

// A mail plugin that brings its own wp_mail() may skip the filter above.
add_filter('wp_mail', function ($mail) {
    return ['to' => [], 'headers' => []] + $mail;
}, PHP_INT_MAX);
add_action('phpmailer_init', function ($mailer) {
    $mailer->clearAllRecipients();
}, PHP_INT_MAX);

add_filter('pre_option_blog_public', function () {
    return '0';
});
add_filter('wp_headers', function ($headers) {
    return ['X-Robots-Tag' => 'noindex, nofollow'] + $headers;
});
