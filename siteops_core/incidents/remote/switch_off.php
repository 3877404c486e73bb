<?php
// Takes a plugin off the active lists without loading it, or with `back`, puts the entries back.
namespace SiteOps;

function main(array $arguments): array
{
    $site = (array) get_option('active_plugins', []);
    $network = is_multisite() ? (array) get_site_option('active_sitewide_plugins', []) : [];
    $is_named = fn ($file) => explode('/', $file)[0] === decode_name($arguments['folder']);
    $taken = ['site' => array_values(array_filter($site, $is_named)), 'network' => array_values(array_filter(array_keys($network), $is_named))];
    if ($back = $arguments['back'] ?? null) {
        [$site, $network] = [array_unique(array_merge($site, $back['site'])), $network + array_fill_keys($back['network'], time())];
        sort($site);
    } else {
        [$site, $network] = [array_diff($site, $taken['site']), array_diff_key($network, array_flip($taken['network']))];
    }
    update_option('active_plugins', array_values($site));
    is_multisite() && update_site_option('active_sitewide_plugins', $network);
    return $taken;
}
