<?php

namespace SiteOps;

const POOL_FOLDERS = ['/etc/php/*/fpm/pool.d', '/etc/php*-fpm.d', '/usr/local/etc/php-fpm.d'];

function main(array $arguments): array
{
    $load = function_exists('sys_getloadavg') ? sys_getloadavg() : false;
    $pools = worker_pools();
    return [
        'db' => database_connections(),
        'load' => $load ? round($load[0], 2) : null,
        'workers' => $pools ? array_sum($pools) : null,
        'max_workers' => most_workers($pools, POOL_FOLDERS),
    ];
}

function database_connections(): ?int
{
    global $wpdb;
    $connected = isset($wpdb) ? $wpdb->get_var("SHOW GLOBAL STATUS LIKE 'Threads_connected'", 1) : null;
    return $connected === null ? null : max(0, (int) $connected - 1); // One of them is ours.
}

/** PHP's processes by pool: this login's own, or else all that it can see, as where the web server runs PHP. */
function worker_pools(): array
{
    $own = $all = [];
    foreach (glob('/proc/[0-9]*/cmdline') ?: [] as $file) {
        $title = (string) @file_get_contents($file, false, null, 0, 200);
        if (preg_match('~^(?:php-fpm[\d.]*: pool ([^\s\0]+)|(?:[^\s\0]*/)?(?:lsphp|php-cgi))~', $title, $found)) {
            $all[] = $found[1] ?? '';
            if (@fileowner($file) === @fileowner('/proc/self/cmdline')) {
                $own[] = $found[1] ?? '';
            }
        }
    }
    return array_count_values($own ?: $all);
}

function most_workers(array $pools, array $folders): ?int
{
    $limits = [];
    foreach ($folders as $folder) {
        foreach (glob("$folder/*.conf") ?: [] as $file) {
            $sections = @parse_ini_file($file, true, INI_SCANNER_RAW) ?: [];
            foreach (array_intersect_key($sections, $pools) as $pool => $settings) {
                $limits[$pool] = (int) ($settings['pm.max_children'] ?? 0);
            }
        }
    }
    return array_sum($limits) ?: null;
}
