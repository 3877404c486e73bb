<?php
// What the configuration and the database say: settings, sizes and users.

namespace SiteOps;

function settings(): array
{
    global $wpdb, $wp_version, $wp_local_package;
    // MySQL would answer with sizes that are up to a day old.
    $wpdb->query('SET @siteops = 1 /*!80003 , information_schema_stats_expiry = 0 */');
    $tables = $wpdb->get_results(
        'SELECT table_name, data_length + index_length, table_rows FROM information_schema.tables'
        . ' WHERE table_schema = DATABASE()',
        ARRAY_N
    ) ?: [];
    $log_name = '/^' . preg_quote($wpdb->base_prefix, '/') . '\w*security_log$/';
    $logs = array_filter($tables, fn ($table) => preg_match($log_name, $table[0]));
    return [
        'core' => $wp_version,
        'locale' => $wp_local_package ?? 'en_US',
        'home_url' => home(),
        'database_name' => constant_text('DB_NAME'),
        'database_username' => constant_text('DB_USER'),
        'database_password' => constant_text('DB_PASSWORD'),
        'token' => constant_text('AUTH_KEY') === '' ? '' : md5(AUTH_KEY),
        'subsite_count' => is_multisite() ? get_sites(['count' => true]) : 0,
        'php_memory' => Run::$memory_limit,
        'php_version' => PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION,
        'database_version' => database_version(),
        'roles' => array_map('strval', array_keys(wp_roles()->roles)),
        'default_role' => get_option('default_role'),
        'registration' => is_multisite() ? get_site_option('registration') : (get_option('users_can_register') ? '1' : '0'),
        'db_size' => $tables ? (string) array_sum(array_column($tables, 1)) : null,
        'security_log' => ['size' => array_sum(array_column($logs, 1)), 'rows' => array_sum(array_column($logs, 2))],
        'capture_plugin_pages' => shop_pages(),
    ];
}

function database_version(): string
{
    $text = (string) $GLOBALS['wpdb']->get_var('SELECT VERSION()');
    return (stripos($text, 'mariadb') === false ? 'MySQL ' : 'MariaDB ') . preg_replace('/[^0-9.].*/s', '', $text);
}

function constant_text(string $name): string
{
    return defined($name) ? (string) constant($name) : '';
}

// Some configurations build WP_HOME from the visitor's Host header, and there is none here.
function home(): string
{
    global $wpdb;
    $home = (string) get_option('home');
    $stored = "SELECT option_value FROM $wpdb->options WHERE option_name = 'home'";
    return parse_url($home, PHP_URL_HOST) ? $home : (string) $wpdb->get_var($stored);
}

function shop_pages(): array
{
    $paths = [];
    foreach (plugin_status('woocommerce/woocommerce.php') === 'inactive' ? [] : ['checkout', 'cart', 'myaccount'] as $page) {
        $id = (int) get_option("woocommerce_{$page}_page_id");
        if ($id > 0 && get_post_status($id) === 'publish') {
            $paths[] = '/' . ltrim(substr(get_permalink($id), strlen(home_url())), '/');
        }
    }
    return $paths;
}

// One query, as get_users() would load all their metadata. Administrators come first, so the limit never hides one.
function users(int $limit): array
{
    global $wpdb;
    $join = is_multisite() ? 'JOIN' : 'LEFT JOIN';
    $rows = $wpdb->get_results($wpdb->prepare(
        "SELECT ID, user_login, display_name, user_email, user_registered, meta_value AS roles FROM $wpdb->users"
        . " $join $wpdb->usermeta ON user_id = ID AND meta_key = %s ORDER BY meta_value LIKE %s DESC, ID LIMIT %d",
        $wpdb->get_blog_prefix() . 'capabilities',
        '%"administrator"%',
        $limit
    ));
    if ($wpdb->last_error) {
        fail(STEP_DATABASE, "The users could not be read: {$wpdb->last_error}.");
    }
    $users = [];
    foreach ($rows as $user) {
        $granted = @unserialize((string) $user->roles, ['allowed_classes' => false]);
        $user->roles = implode(',', array_keys(array_intersect_key(is_array($granted) ? $granted : [], wp_roles()->roles)));
        $users[$user->ID] ??= $user;
    }
    return array_values($users);
}
