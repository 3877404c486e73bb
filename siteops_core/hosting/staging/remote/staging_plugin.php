<?php
/*
Plugin Name: SiteOps staging
Description: This is a copy of a live site, so it sends no mail, runs no scheduled work, changes nothing elsewhere, and asks search engines to stay away.
*/

$siteops_staging = json_decode(base64_decode('%SETTINGS%'), true);

// A push from the host's own panel carries this file to the live site, where it must do nothing.
if (rtrim(is_multisite() ? get_blog_option(get_main_site_id(), 'home') : get_option('home'), '/') === $siteops_staging['live_home']) {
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

defined('WP_ENVIRONMENT_TYPE') || define('WP_ENVIRONMENT_TYPE', 'staging');
// WordPress may have worked the type out before this file ran. It does so anew only while this constant exists.
if (function_exists('wp_get_environment_type') && wp_get_environment_type() === 'production') {
    defined('WP_RUN_CORE_TESTS') || define('WP_RUN_CORE_TESTS', false);
}

defined('DISABLE_WP_CRON') || define('DISABLE_WP_CRON', true);
add_filter('pre_get_ready_cron_jobs', '__return_empty_array', PHP_INT_MAX);
add_filter('action_scheduler_allow_async_request_runner', '__return_false', PHP_INT_MAX);
add_filter('action_scheduler_queue_runner_concurrent_batches', '__return_zero', PHP_INT_MAX);
add_action('action_scheduler_run_queue', function () {
    remove_all_actions('action_scheduler_run_queue');
}, PHP_INT_MIN);

(function (array $allowed) {
    $allowed = array_merge($allowed, ['wordpress.org', '*.wordpress.org', '*.w.org']);
    $origin = function ($url) {
        return strtolower(parse_url($url, PHP_URL_HOST) . ':' . parse_url($url, PHP_URL_PORT));
    };

    add_filter('pre_http_request', function ($answer, $request, $url) use ($allowed, $origin) {
        $host = strtolower((string) parse_url($url, PHP_URL_HOST));
        $is_allowed = array_filter($allowed, function ($pattern) use ($host) {
            return $pattern === $host || ($pattern[0] === '*' && substr($host, 1 - strlen($pattern)) === substr($pattern, 1));
        });
        // The live site may be a folder above this one.
        $is_own = $origin($url) === $origin(home_url()) && strpos(parse_url($url, PHP_URL_PATH) . '/', parse_url(home_url(), PHP_URL_PATH) . '/') === 0;
        $is_update = preg_grep('/site_transient_update_|^update_(plugins|themes)_|^(plugins|themes)_api|^upgrader_pre_download$/', $GLOBALS['wp_current_filter']);
        // Some services act on a GET, but hardly on one that tells them nothing.
        $is_bare = !parse_url($url, PHP_URL_QUERY) && !parse_url($url, PHP_URL_USER) && empty($request['body'])
            && !preg_match('/auth|key|token/i', is_array($request['headers']) ? implode(' ', array_keys($request['headers'])) : (string) $request['headers']);
        $only_reads = in_array(strtoupper($request['method']), ['GET', 'HEAD'], true) && ($is_bare || !empty($request['stream']));
        if ($answer !== false || $is_allowed || $is_own || $is_update || $only_reads) {
            return $answer;
        }
        return new WP_Error('siteops_staging', "This is a staging copy, so it does not call $host. Allow that host in SiteOps.");
    }, PHP_INT_MAX, 3);

    // A vendor's library goes round WordPress. curl then obeys these, and PHP's own http:// is taken away.
    if (PHP_ZTS || !function_exists('putenv')) {
        return;
    }
    $proxy = getenv('https_proxy') ?: getenv('HTTPS_PROXY');
    foreach (['http_proxy', 'https_proxy', 'HTTPS_PROXY'] as $name) {
        putenv("$name=staging://blocked");
    }
    $exempt = implode(',', str_replace('*.', '', $allowed));
    putenv("no_proxy=$exempt");
    putenv("NO_PROXY=$exempt");
    add_action('http_api_curl', function ($handle) use ($proxy) {
        defined('WP_PROXY_HOST') || curl_setopt($handle, CURLOPT_PROXY, (string) $proxy);
    });
})($siteops_staging['allowed_hosts']);

array_map('stream_wrapper_unregister', array_intersect(['http', 'https'], stream_get_wrappers()));
unset($siteops_staging);
