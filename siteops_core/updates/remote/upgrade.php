<?php
// Updates one plugin or theme, or core, with WordPress's own upgrader: from `package` if given, or else as offered.
// With `is_new` it installs one that the site does not have.

namespace SiteOps;

function main(array $arguments): bool
{
    act_as_administrator();
    add_filter('filesystem_method', fn () => 'direct', PHP_INT_MAX);
    $skin = new \WP_Ajax_Upgrader_Skin();
    $package = decode_name($arguments['package']);
    keep_owner_of($arguments['type'], decode_name($arguments['slug']), decode_name($arguments['file']));
    if ($arguments['is_new']) {
        $result = install_new($skin, $arguments['type'], decode_name($arguments['slug']), decode_name($arguments['file']), $package);
    } elseif ($arguments['type'] === 'core') {
        $result = upgrade_core($skin, $arguments['version'], $package);
    } elseif ($arguments['type'] === 'theme') {
        $result = upgrade_theme($skin, decode_name($arguments['slug']), $arguments['version'], $package);
    } else {
        $result = upgrade_plugin($skin, decode_name($arguments['file']), $arguments['version'], $package);
    }
    if (is_wp_error($result) || !$result) {
        $reason = $skin->get_error_messages() ?: (is_wp_error($result) ? $result->get_error_message() : '');
        $codes = array_merge($skin->get_errors()->get_error_codes(), is_wp_error($result) ? $result->get_error_codes() : []);
        $code = array_intersect($codes, ['download_failed', 'no_package']) ? 'no_package' : 'upgrader_failed';
        fail($code, html_entity_decode(strip_tags($reason ?: 'The upgrader gave no reason.'), ENT_QUOTES));
    }
    return true;
}

function keep_owner_of(string $type, string $slug, string $file): void
{
    $core = folders()->core;
    $own = ['core' => "$core/wp-includes", 'theme' => get_theme_root() . "/$slug"][$type] ?? WP_PLUGIN_DIR . '/' . explode('/', $file)[0];
    $beside = fn () => array_merge(["$core/wp-admin"], preg_grep('~/wp-config\.php$~', glob("$core/*.*") ?: [], PREG_GREP_INVERT));
    keep_owner(file_exists($own) ? $own : dirname($own), fn () => array_merge([$own], $type === 'core' ? $beside() : []));
    keep_owner(WP_CONTENT_DIR, fn () => [WP_CONTENT_DIR . '/upgrade', WP_CONTENT_DIR . '/upgrade-temp-backup', WP_LANG_DIR]);
}

// Another request may have emptied or renewed the list since it was read, and no other version may slip in that way.
function offered(string $list, string $key, string $version)
{
    $find = function () use ($list, $key, $version) {
        $all = get_site_transient($list);
        if ($list === 'update_core') {
            return array_column($all->updates ?? [], null, 'current')[$version] ?? null;
        }
        $offer = ((array) ($all->response ?? []))[$key] ?? null;
        return (string) (((array) $offer)['new_version'] ?? '') === $version ? $offer : null;
    };
    if (!$find()) {
        delete_site_transient($list);
        $list === 'update_core' ? wp_version_check() : ('wp_' . $list)();
    }
    return $find() ?? fail('no_package', 'The site is no longer offered this version.');
}

function install_new(\WP_Upgrader_Skin $skin, string $type, string $slug, string $file, string $package)
{
    if ($type === 'plugin') {
        unpack_as($slug, basename($file));
        return (new \Plugin_Upgrader($skin))->install($package);
    }
    // WordPress would fetch a missing parent by itself, which nothing has checked and nothing would put back.
    unpack_as($slug, 'style.css', function (string $source) {
        $parent = get_file_data("$source/style.css", ['Template'])[0];
        return $parent && !wp_get_theme($parent)->exists() ? "It needs the theme $parent. Install that first." : '';
    });
    return (new \Theme_Upgrader($skin))->install($package);
}

function upgrade_core(\WP_Upgrader_Skin $skin, string $version, string $package)
{
    defined('CORE_UPGRADE_SKIP_NEW_BUNDLED') || define('CORE_UPGRADE_SKIP_NEW_BUNDLED', true);
    $packages = ['full' => $package, 'no_content' => '', 'new_bundled' => '', 'partial' => '', 'rollback' => ''];
    $offer = $package ? (object) ['response' => 'upgrade', 'current' => $version, 'packages' => (object) $packages] : null;
    return (new \Core_Upgrader($skin))->upgrade($offer ?? offered('update_core', '', $version), ['pre_check_md5' => !$package]);
}

function upgrade_theme(\WP_Upgrader_Skin $skin, string $slug, string $version, string $package)
{
    offer('update_themes', $slug, $package ? ['theme' => $slug, 'package' => $package] : offered('update_themes', $slug, $version));
    unpack_as($slug, 'style.css');
    return (new \Theme_Upgrader($skin))->upgrade($slug, ['clear_update_cache' => false]);
}

function upgrade_plugin(\WP_Upgrader_Skin $skin, string $file, string $version, string $package)
{
    offer('update_plugins', $file, $package ? (object) ['plugin' => $file, 'package' => $package] : offered('update_plugins', $file, $version));
    if (dirname($file) === '.') {
        keep_as_single_file($file);
    } else {
        unpack_as(dirname($file), basename($file));
    }
    return (new \Plugin_Upgrader($skin))->upgrade($file, ['clear_update_cache' => false]);
}

// Only the upgrader's first look sees our package. What it stores afterwards must not name a temporary file.
function offer(string $list, string $key, $offer): void
{
    add_filter("pre_site_transient_$list", $once = function () use ($list, $key, $offer, &$once) {
        remove_filter("pre_site_transient_$list", $once, PHP_INT_MAX);
        return (object) ['response' => [$key => $offer]];
    }, PHP_INT_MAX);
}

// The upgrader installs under whatever folder name the package has, even if that is another plugin's.
function unpack_as(string $folder, string $main_file, ?callable $objection = null): void
{
    add_filter('upgrader_source_selection', function ($source, $unpacked, $upgrader) use ($folder, $main_file, $objection) {
        if (is_wp_error($source) || $upgrader instanceof \Language_Pack_Upgrader) {
            return $source;
        }
        $source = rtrim($source, '/');
        $refusal = is_file("$source/$main_file") ? ($objection ? $objection($source) : '') : "The package has no $main_file.";
        $renamed = "$unpacked/$folder";
        if (!$refusal && $source !== $renamed) {
            $moved = rename($source, "$unpacked-moved") && wp_mkdir_p($unpacked) && rename("$unpacked-moved", $renamed);
            $refusal = $moved ? '' : 'The unpacked files could not be renamed.';
        }
        if ($refusal) {
            $GLOBALS['wp_filesystem']->delete($unpacked, true);
            return new \WP_Error('unfit_package', $refusal);
        }
        return "$renamed/";
    }, PHP_INT_MAX, 3);
}

// The upgrader would move the plugin into a folder, and WordPress, which knows it by its file, would switch it off.
function keep_as_single_file(string $file): void
{
    $folder = 'unpacked-' . bin2hex(random_bytes(8));
    unpack_as($folder, $file, function (string $source) use ($file) {
        $others = preg_grep('/^(\.|readme|license|changelog|screenshot)/i', scandir($source), PREG_GREP_INVERT);
        return array_diff($others, [$file]) ? "The package turns $file into a folder. Install it as a new plugin." : '';
    });
    add_filter('upgrader_post_install', function ($result) use ($folder, $file) {
        if (is_dir(WP_PLUGIN_DIR . "/$folder")) {
            rename(WP_PLUGIN_DIR . "/$folder/$file", WP_PLUGIN_DIR . "/$file");
            $GLOBALS['wp_filesystem']->delete(WP_PLUGIN_DIR . "/$folder", true);
        }
        return $result;
    }, 1);
}
