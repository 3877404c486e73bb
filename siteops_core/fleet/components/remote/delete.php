<?php
// Deletes a theme, or a plugin that is switched off. delete_plugins() would always run the uninstaller.

namespace SiteOps;

function main(array $arguments): bool
{
    act_as_administrator();
    add_filter('filesystem_method', fn () => 'direct', PHP_INT_MAX);
    WP_Filesystem();
    $slug = decode_name($arguments['slug']);
    if ($arguments['type'] === 'theme') {
        fail_if_error(delete_theme($slug));
        return true;
    }
    $files = plugin_files($slug);
    foreach ($files as $file) {
        if ($arguments['uninstall'] && is_uninstallable_plugin($file)) {
            uninstall_plugin($file);
        }
        do_action('delete_plugin', $file);
    }
    $top = explode('/', $files[0])[0];
    $deleted = $GLOBALS['wp_filesystem']->delete(WP_PLUGIN_DIR . "/$top", true);
    foreach ($files as $file) {
        do_action('deleted_plugin', $file, $deleted);
    }
    $deleted || fail('refused', 'This login may not delete all of its files.');
    delete_site_transient('update_plugins');
    return true;
}
