<?php
// Usage, in a site's folder: php install.php ADDRESS ADMIN_PASSWORD single|multisite

[, $address, $password, $kind] = $argv;
$_SERVER['HTTP_HOST'] = $address;
define('WP_INSTALLING', true);
define('WP_SITEURL', "http://$address");

// Replaces WordPress's own function, which sends mail.
function wp_new_blog_notification()
{
}

require 'wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';
add_filter('pre_http_request', fn () => new WP_Error('offline', 'The installer makes no requests.'));
add_filter('pre_wp_mail', '__return_true');

wp_install('Lab site', 'admin', 'admin@example.com', true, '', $password);

if ($kind === 'multisite') {
    foreach ($wpdb->tables('ms_global') as $table => $prefixed) {
        $wpdb->$table = $prefixed;
    }
    install_network();
    $result = populate_network(1, $address, 'admin@example.com', 'Lab network', '/', false);
    if (is_wp_error($result)) {
        throw new RuntimeException($result->get_error_message());
    }
}
