<?php
// What is installed, and which updates WordPress and the plugins' own updaters offer for it.

namespace SiteOps;

function main(array $arguments): array
{
    act_as_administrator();
    $lookups = ['core' => 'wp_version_check', 'plugin' => 'wp_update_plugins', 'theme' => 'wp_update_themes'];
    $unanswered = [];
    foreach (array_intersect_key($lookups, array_flip($arguments['look_for'])) as $type => $lookup) {
        delete_site_transient($type === 'core' ? 'update_core' : "update_{$type}s");
        $lookup();
        if (!was_answered($type)) {
            $unanswered[] = $type;
        }
    }
    return [
        'components' => array_merge([core_offers()], plugin_offers(), theme_offers()),
        'unanswered' => $unanswered,
        'maintenance_flag' => encode_name(folders()->core . '/.maintenance'),
        'temporary_folder' => encode_name(rtrim(get_temp_dir(), '/')),
    ];
}

// WordPress says nothing when the directory cannot be reached. It only leaves these lists out.
function was_answered(string $type): bool
{
    if ($type === 'core') {
        return !empty(get_site_transient('update_core')->updates);
    }
    // Before WordPress 5.5, themes have no list of those that are up to date.
    $list = $type === 'theme' && version_compare($GLOBALS['wp_version'], '5.5', '<') ? 'translations' : 'no_update';
    return isset(get_site_transient("update_{$type}s")->$list);
}

function core_offers(): array
{
    $offered = array_filter(get_site_transient('update_core')->updates ?? [], fn ($offer) => $offer->response !== 'latest');
    return [
        'type' => 'core',
        'slug' => 'wordpress',
        'title' => 'WordPress',
        'version' => $GLOBALS['wp_version'],
        'offered' => array_values(array_map(fn ($offer) => (string) $offer->current, $offered)),
    ];
}

function plugin_offers(): array
{
    $offers = (array) (get_site_transient('update_plugins')->response ?? []);
    $found = [];
    foreach (get_plugins() as $file => $headers) {
        $top = explode('/', $file)[0];
        // Of several plugins in one folder, the one that has an update stands for the folder.
        if (!isset($found[$top]) || isset($offers[$file])) {
            $found[$top] = [
                'type' => 'plugin',
                'slug' => encode_name($top === $file ? substr($file, 0, -4) : $top),
                'file' => encode_name($file),
                'title' => mb_substr((string) $headers['Name'], 0, 200),
                'version' => (string) $headers['Version'],
            ] + about(WP_PLUGIN_DIR . "/$top", (array) ($offers[$file] ?? []), (string) ($headers['UpdateURI'] ?? ''));
        }
    }
    return array_values($found);
}

function theme_offers(): array
{
    $offers = (array) (get_site_transient('update_themes')->response ?? []);
    $found = [];
    foreach (wp_get_themes() as $slug => $theme) {
        $folder = $theme->get_stylesheet_directory();
        $found[] = [
            'type' => 'theme',
            'slug' => encode_name($slug),
            'title' => mb_substr((string) $theme->get('Name'), 0, 200),
            'version' => (string) $theme->get('Version'),
        ] + (dirname($folder) === get_theme_root() ? [] : ['obstacle' => 'It lies outside the themes folder.'])
            + about($folder, (array) ($offers[$slug] ?? []), (string) $theme->get('UpdateURI'));
    }
    return $found;
}

function about(string $path, array $offer, string $update_uri): array
{
    return [
        'offered' => isset($offer['new_version']) ? [(string) $offer['new_version']] : [],
        'source' => (string) parse_url($update_uri ?: (string) ($offer['package'] ?? ''), PHP_URL_HOST) ?: $update_uri,
        'has_package' => !$offer || !empty($offer['package']),
        'unmet_need' => unmet_need($offer),
        'obstacle' => obstacle($path),
    ];
}

function unmet_need(array $offer): string
{
    $php = is_string($offer['requires_php'] ?? null) ? $offer['requires_php'] : '';
    return $php && version_compare(PHP_VERSION, $php, '<') ? "The release needs PHP $php, and the site has " . PHP_VERSION . '.' : '';
}

// The upgrader empties the folder first, through any link, and a quicksave could not bring all of that back.
function obstacle(string $path): string
{
    if (is_link($path)) {
        return 'It is a symbolic link, and other sites may share what lies behind it.';
    }
    if (file_exists("$path/.git") || file_exists("$path/.svn")) {
        return 'It is a working copy under version control.';
    }
    return holds_linked_folder($path) ? 'It holds a symbolic link to a folder, which an update would empty.' : '';
}

function holds_linked_folder(string $folder): bool
{
    foreach (array_diff(@scandir($folder) ?: [], ['.', '..']) as $name) {
        if (is_dir("$folder/$name") && (is_link("$folder/$name") || holds_linked_folder("$folder/$name"))) {
            return true;
        }
    }
    return false;
}
