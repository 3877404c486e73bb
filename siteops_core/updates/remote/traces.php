<?php
// What an update may leave behind: fatal errors in the logs, and changes to the database's structure.

namespace SiteOps;

const LOG_TAIL = 262144;

function main(array $arguments): array
{
    global $wpdb;
    $home = (string) get_option('home');
    $stored_home = "SELECT option_value FROM $wpdb->options WHERE option_name = 'home'";
    return [
        'home_url' => parse_url($home, PHP_URL_HOST) ? $home : (string) $wpdb->get_var($stored_home),
        'fatal_errors' => logged_fatal_errors(),
        'database' => database_fingerprint(),
    ];
}

function logged_fatal_errors(): array
{
    $logs = [ini_get('error_log'), folders()->content . '/debug.log', folders()->root . '/error_log'];
    $logs[] = folders()->core . '/wp-admin/error_log';
    $logs[] = defined('WP_DEBUG_LOG') ? WP_DEBUG_LOG : '';
    $errors = [];
    foreach (array_filter($logs, fn ($log) => is_string($log) && @is_file($log)) as $log) {
        $tail = (string) @file_get_contents($log, false, null, max(0, filesize($log) - LOG_TAIL), LOG_TAIL);
        preg_match_all('/PHP (?:Fatal|Parse) error: +(.{1,400})/', $tail, $found);
        // An old error is still the same one when an update has moved it to another line.
        $errors = array_merge($errors, preg_replace('/(:| on line )\d+\s*$| \(tried to allocate \d+ bytes\)/', '', $found[1]));
    }
    return array_slice(array_values(array_unique($errors)), -200);
}

// Plugins keep the state of their migrations in options with names like these.
function database_fingerprint(): string
{
    global $wpdb;
    $queries = [
        'SELECT table_name, column_name, column_type FROM information_schema.columns'
            . ' WHERE table_schema = DATABASE() ORDER BY 1, 2',
        "SELECT option_name, option_value FROM $wpdb->options"
            . " WHERE option_name REGEXP '(db|database|schema)[_-]?ver' AND option_name NOT LIKE '%transient%' ORDER BY 1",
    ];
    return md5(serialize(array_map(fn ($query) => $wpdb->get_results($query, ARRAY_N), $queries)));
}
