<?php
// Have the caching plugins empty their caches wherever they keep them, and empty the folders that are named as caches.
// Returns those in which something is left.

namespace SiteOps;

const PURGE_FUNCTIONS = [
    'wp_cache_clear_cache', 'w3tc_flush_all', 'rocket_clean_domain', 'rocket_clean_minify', 'wpfc_clear_all_cache',
    'sg_cachepress_purge_cache', 'wpo_cache_flush', 'pantheon_wp_clear_edge_all', 'autoptimizeCache::clearall',
    'comet_cache::clear', 'WpeCommon::purge_varnish_cache', 'Swift_Performance_Cache::clear_all_cache',
];
const PURGE_ACTIONS = [
    'litespeed_purge_all', 'cache_enabler_clear_complete_cache', 'breeze_clear_all_cache', 'wphb_clear_page_cache',
    'rt_nginx_helper_purge_all', 'cachify_flush_cache',
];
// What a cache needs in order to work. Hummingbird keeps its settings in wphb-cache.php.
const SETTINGS_OF_A_CACHE = '/^(\.htaccess|web\.config|index\.php|wphb-cache\.php|.*config.*\.(php|json)|.*\.conf)$/';

function main(array $arguments): array
{
    @unlink(folders()->core . "/$arguments[name]");
    foreach (array_filter(PURGE_FUNCTIONS, 'is_callable') as $function) {
        $function();
    }
    foreach (PURGE_ACTIONS as $action) {
        do_action($action);
    }
    wp_cache_flush();
    $content = folders()->content;
    $names = preg_grep('/(^|[._-])(super|page|html)?caches?$|^cached?[_-]|^litespeed$/i', @scandir($content) ?: []);
    $folders = array_map(fn ($name) => "$content/$name", [...$names, 'uploads/cache']);
    $left = array_filter($folders, fn ($folder) => is_dir($folder) && (is_link($folder) ? glob("$folder/*") : !empty_cache_folder($folder, 0)));
    return array_values(array_map(__NAMESPACE__ . '\encode_name', $left));
}

// The upper folders stay, since a cache may not make them again. No link is followed.
function empty_cache_folder(string $folder, int $depth): bool
{
    $is_empty = ($names = @scandir($folder)) !== false || !file_exists($folder);
    foreach (array_diff($names ?: [], ['.', '..']) as $name) {
        $path = "$folder/$name";
        if (is_dir($path) && !is_link($path)) {
            $is_empty = empty_cache_folder($path, $depth + 1) && $is_empty;
            $depth && @rmdir($path);
        } elseif (!is_link($path) && ($depth > 1 || !preg_match(SETTINGS_OF_A_CACHE, $name))) {
            $is_empty = (@unlink($path) || !file_exists($path)) && $is_empty;
        }
    }
    return $is_empty;
}
