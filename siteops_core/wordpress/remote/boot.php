<?php
// Load WordPress so that maintenance mode, page caches and, when asked, plugins and themes have no say.

namespace SiteOps;

const NOWHERE = '/dev/null/nowhere';
const PLUGIN_LISTS = ['option_active_plugins', 'site_option_active_sitewide_plugins'];
const THEME_FOLDERS = ['template_directory', 'stylesheet_directory'];

function prepare_boot(): void
{
    Run::$step = STEP_WORDPRESS;
    chdir(folders()->core);
    early_filter('enable_maintenance_mode', fn () => false);
    early_filter('enable_loading_advanced_cache_dropin', fn () => false);
    // Its handler would mail the site's owner about an error that no visitor saw.
    early_filter('wp_fatal_error_handler_enabled', fn () => false);
    early_filter('ms_site_check', fn () => true);
    early_filter('wp_die_handler', fn () => __NAMESPACE__ . '\on_wp_die');
    early_filter('enable_wp_debug_mode_checks', __NAMESPACE__ . '\on_config_loaded');
    early_filter('enable_loading_object_cache_dropin', __NAMESPACE__ . '\on_database_ready');
    early_filter('muplugins_loaded', fn () => remove_action('init', 'wp_cron'));
    if (Run::$request['boot'] === 'core') {
        leave_out_plugins_and_themes();
    }
}

function leave_out_plugins_and_themes(): void
{
    foreach (PLUGIN_LISTS as $hook) {
        early_filter($hook, __NAMESPACE__ . '\no_plugins');
    }
    foreach (THEME_FOLDERS as $hook) {
        early_filter($hook, __NAMESPACE__ . '\no_theme');
    }
    early_filter('muplugins_loaded', function () {
        // The first runs the theme's pattern files. The second would use up the theme's one-time activation hook.
        remove_action('init', '_register_theme_block_patterns');
        remove_action('init', 'check_theme_switched', 99);
    });
    if (isset(Run::$request['mu_plugins'])) {
        define('WPMU_PLUGIN_DIR', NOWHERE);
        folders()->mu_plugins = decode_name(Run::$request['mu_plugins']);
    }
}

function finish_boot(): void
{
    if (!function_exists('did_action') || !did_action('wp_loaded')) {
        fail(STEP_WORDPRESS, 'wp-config.php did not load WordPress. It must end by requiring wp-settings.php.');
    }
    foreach (PLUGIN_LISTS as $hook) {
        remove_filter($hook, __NAMESPACE__ . '\no_plugins');
    }
    foreach (THEME_FOLDERS as $hook) {
        remove_filter($hook, __NAMESPACE__ . '\no_theme');
    }
    folders()->content = rtrim(WP_CONTENT_DIR, '/');
    folders()->plugins = rtrim(WP_PLUGIN_DIR, '/');
    folders()->mu_plugins ??= rtrim(WPMU_PLUGIN_DIR, '/');
}

// add_filter() does not exist yet. WordPress adopts what it finds in this global.
function early_filter(string $hook, callable $callback): void
{
    $GLOBALS['wp_filter'][$hook][10][] = ['function' => $callback, 'accepted_args' => 1];
}

function no_plugins(): array
{
    return [];
}

function no_theme(): string
{
    return NOWHERE;
}

// Returning false keeps this run out of the site's debug.log.
function on_config_loaded(): bool
{
    if (defined('DOMAIN_CURRENT_SITE')) {
        visit(DOMAIN_CURRENT_SITE, defined('PATH_CURRENT_SITE') ? PATH_CURRENT_SITE : '/');
    }
    if (Run::$request['boot'] === 'core' && !defined('WPMU_PLUGIN_DIR')) {
        define('WPMU_PLUGIN_DIR', NOWHERE);
        folders()->mu_plugins = rtrim(WP_CONTENT_DIR, '/') . '/mu-plugins';
    } elseif (Run::$request['boot'] === 'core' && is_dir(WPMU_PLUGIN_DIR)) {
        reply(['mu_plugins' => encode_name(rtrim(WPMU_PLUGIN_DIR, '/'))]);
        exit;
    }
    return false;
}

// Given a host that it does not know, a network exits in silence, so use its own.
function on_database_ready($load_object_cache)
{
    global $wpdb;
    if (is_multisite() && empty($_SERVER['HTTP_HOST'])) {
        $network = $wpdb->get_row("SELECT domain, path FROM {$wpdb->base_prefix}site ORDER BY id LIMIT 1");
        if ($network) {
            visit($network->domain, $network->path);
        }
    }
    return $load_object_cache;
}

// A network has at least one site, so an empty list is a query that failed.
function site_ids(): array
{
    global $wpdb;
    $ids = is_multisite() ? $wpdb->get_col("SELECT blog_id FROM $wpdb->blogs") : [get_current_blog_id()];
    return array_map('intval', $ids ?: fail(STEP_DATABASE, "The network's sites could not be listed: $wpdb->last_error."));
}

function visit(string $host, string $path): void
{
    $_SERVER['HTTP_HOST'] = $_SERVER['SERVER_NAME'] = $host;
    $_SERVER['REQUEST_URI'] = $path;
}

function on_wp_die($message): void
{
    blame_missing_mysqli();
    $html = is_wp_error($message) ? $message->get_error_message() : (string) $message;
    fail_with_cause(html_entity_decode(strip_tags($html), ENT_QUOTES));
}

// Not asked beforehand, since a site with a db.php of its own may do without.
function blame_missing_mysqli(): void
{
    if (Run::$step === STEP_WORDPRESS && empty($GLOBALS['wpdb']->ready)) {
        require_mysqli();
    }
}

function require_mysqli(): void
{
    function_exists('mysqli_init') || fail(STEP_PHP, 'PHP ' . PHP_VERSION . ' at ' . PHP_BINARY . ' has no mysqli extension, '
        . "which WordPress needs. Ask the host to add it, or give another PHP's path in the environment's connection settings.");
}

// WordPress's page for a database failure leaves out the cause, and a db-error.php may say anything.
function fail_with_cause(string $otherwise): void
{
    global $wpdb;
    if (Run::$step === STEP_WORDPRESS && function_exists('mysqli_connect_error')) {
        if (mysqli_connect_error()) {
            fail(STEP_DATABASE, 'WordPress could not connect: ' . mysqli_connect_error() . '.');
        }
        if ($wpdb instanceof \wpdb && $wpdb->dbh && !$wpdb->ready) {
            fail(STEP_DATABASE, "The database {$wpdb->dbname} does not exist, or its user may not open it.");
        }
        $calls = array_column(debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS), 'function');
        if (array_intersect($calls, ['db_connect', 'dead_db', 'ms_not_installed'])) {
            fail(STEP_DATABASE, $otherwise);
        }
        if ($wpdb instanceof \wpdb && $wpdb->last_error && !did_action('muplugins_loaded')) {
            fail(STEP_DATABASE, "WordPress is not installed in its database: {$wpdb->last_error}.");
        }
    }
    fail(Run::$step, $otherwise);
}
