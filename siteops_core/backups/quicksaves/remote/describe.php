<?php
// Where core, plugins and themes lie, and what their headers say. None of their code runs.

namespace SiteOps;

function main(array $arguments): array
{
    require_once ABSPATH . 'wp-admin/includes/plugin.php';
    $folders = [
        'core' => folders()->core,
        'plugins' => folders()->plugins,
        'mu-plugins' => folders()->mu_plugins,
        'themes' => get_theme_root(),
    ];
    return [
        'core' => $GLOBALS['wp_version'],
        'folders' => array_map(__NAMESPACE__ . '\encode_name', $folders),
        'plugins' => array_merge(ordinary_plugins(), must_use_plugins()),
        'themes' => themes(),
    ];
}

function item(string $name, string $title, string $status, string $version, string $path): array
{
    return ['name' => encode_name($name), 'path' => encode_name($path)] + compact('title', 'status', 'version');
}

function ordinary_plugins(): array
{
    $plugins = [];
    foreach (get_plugins() as $file => $headers) {
        $top = explode('/', $file)[0];
        $slug = $top === $file ? substr($file, 0, -4) : $top;
        $name = isset($plugins[$slug]) ? $file : $slug;
        $status = is_plugin_active_for_network($file) ? 'active-network' : (is_plugin_active($file) ? 'active' : 'inactive');
        $plugins[$name] = item($name, $headers['Name'], $status, $headers['Version'], "plugins/$top");
    }
    return array_values($plugins);
}

function must_use_plugins(): array
{
    $plugins = [];
    foreach (preg_grep('/^(?!index\.php$|siteops-).+\.php$/', @scandir(folders()->mu_plugins) ?: []) as $file) {
        if (is_file($path = folders()->mu_plugins . "/$file")) {
            [$title, $version] = get_file_data($path, ['Plugin Name', 'Version']);
            $plugins[] = item(substr($file, 0, -4), $title, 'must-use', $version, "mu-plugins/$file");
        }
    }
    return $plugins;
}

function themes(): array
{
    $statuses = [get_stylesheet() => 'active'] + [get_template() => 'parent'];
    $themes = [];
    foreach (wp_get_themes(['errors' => null]) as $slug => $theme) {
        $status = $statuses[$slug] ?? 'inactive';
        $themes[] = item($slug, (string) $theme->get('Name'), $status, (string) $theme->get('Version'), "themes/$slug");
    }
    return $themes;
}
