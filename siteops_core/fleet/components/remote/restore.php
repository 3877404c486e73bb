<?php
// Makes WordPress's lists say of one plugin or theme what `standing` says. All other entries stay.

namespace SiteOps;

function main(array $arguments): bool
{
    $slug = decode_name($arguments['slug']);
    $arguments['type'] === 'theme' ? restore_theme($slug, $arguments['standing']) : restore_plugin($slug, $arguments['standing']);
    return true;
}

function restore_plugin(string $slug, array $standing): void
{
    if (is_multisite()) {
        $all = (array) get_site_option('active_sitewide_plugins', []);
        $wanted = array_map(__NAMESPACE__ . '\decode_name', $standing['on_network']);
        $unwanted = array_diff(belonging_to($slug, array_keys($all)), $wanted);
        update_site_option('active_sitewide_plugins', array_diff_key($all, array_flip($unwanted)) + array_fill_keys($wanted, time()));
    }
    $by_site = [];
    foreach ($standing['on_sites'] as [$site, $file]) {
        $by_site[$site][] = decode_name($file);
    }
    foreach (site_ids() as $site) {
        $all = active_on($site);
        if (($own = belonging_to($slug, $all)) != ($by_site[$site] ?? [])) {
            $wanted = array_merge(array_diff($all, $own), $by_site[$site] ?? []);
            empty($by_site[$site]) || sort($wanted);
            on_site($site, fn () => update_option('active_plugins', $wanted));
        }
    }
}

function restore_theme(string $slug, array $standing): void
{
    if (is_multisite()) {
        $standing['on_network'] ? \WP_Theme::network_enable_theme($slug) : \WP_Theme::network_disable_theme($slug);
    }
    if ($standing['is_on_main_site'] || stored_option(get_current_blog_id(), 'stylesheet') !== $slug) {
        return;
    }
    foreach ($standing['theme_options'] as [$name, $value]) {
        $name = decode_name($name);
        $value === null ? delete_option($name) : update_option($name, maybe_unserialize(base64_decode($value)));
    }
}
