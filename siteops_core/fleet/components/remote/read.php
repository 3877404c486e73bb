<?php
// No plugin or theme runs, so a broken one can be read too.

namespace SiteOps;

function main(array $arguments): array
{
    $slug = decode_name($arguments['slug']);
    return ($arguments['type'] === 'theme' ? theme_standing($slug) : plugin_standing($slug)) + ['is_network' => is_multisite()];
}

function plugin_standing(string $slug): array
{
    $files = plugin_files($slug);
    $in_use = active_on_network();
    $on_network = belonging_to($slug, $in_use);
    $on_sites = $dependents = [];
    foreach (site_ids() as $site) {
        $in_use = array_unique(array_merge($in_use, $active = active_on($site)));
        foreach (belonging_to($slug, $active) as $file) {
            $on_sites[] = [$site, encode_name($file)];
        }
    }
    foreach (array_diff(array_keys(get_plugins()), $files) as $file) {
        if (in_array($slug, required_by($file), true)) {
            $name = 'plugin ' . encode_name(preg_replace('~/.*|\.php$~', '', $file));
            $dependents[] = ['name' => $name, 'is_in_use' => in_array($file, $in_use, true)];
        }
    }
    return [
        'files' => array_map(__NAMESPACE__ . '\encode_name', $files),
        'version' => $files ? (string) get_plugins()[$files[0]]['Version'] : null,
        'is_must_use' => !$files && is_file(folders()->mu_plugins . "/$slug.php"),
        'on_network' => array_map(__NAMESPACE__ . '\encode_name', $on_network),
        'on_sites' => $on_sites,
        'is_on_main_site' => (bool) array_intersect($files, array_merge($on_network, active_on(get_current_blog_id()))),
        'dependents' => $dependents,
    ];
}

function theme_standing(string $slug): array
{
    $main = get_current_blog_id();
    $on_sites = $in_use = $dependents = $options = [];
    foreach (site_ids() as $site) {
        $in_use[] = $stylesheet = (string) stored_option($site, 'stylesheet');
        if (in_array($slug, [$stylesheet, stored_option($site, 'template')], true)) {
            $on_sites[] = [$site, encode_name($stylesheet)];
        }
    }
    foreach (wp_get_themes(['errors' => null]) as $name => $theme) {
        if ((string) $name !== $slug && $theme->get('Template') === $slug) {
            $dependents[] = ['name' => 'theme ' . encode_name($name), 'is_in_use' => in_array((string) $name, $in_use, true)];
        }
    }
    $current = (string) stored_option($main, 'stylesheet');
    $names = ['template', 'stylesheet', 'template_root', 'stylesheet_root', 'current_theme', 'sidebars_widgets'];
    foreach ([...$names, 'theme_switched', 'theme_switch_menu_locations', "theme_mods_$current", "theme_mods_$slug"] as $name) {
        $value = stored_option($main, $name);
        $options[] = [encode_name($name), $value === null ? null : base64_encode($value)];
    }
    $theme = wp_get_theme($slug);
    $is_offered = is_multisite() && !empty(((array) get_site_option('allowedthemes'))[$slug]);
    return [
        'version' => $theme->exists() ? (string) $theme->get('Version') : null,
        'on_network' => $is_offered ? [encode_name($slug)] : [],
        'on_sites' => $on_sites,
        'is_on_main_site' => $current === $slug,
        'dependents' => $dependents,
        'theme_options' => $options,
    ];
}
