<?php
// Run wp-config.php, and stop WordPress before it turns to the database.

namespace SiteOps;

final class Configured extends \Error
{
}

// Defines the site's constants, and returns its table prefix.
function table_prefix(): string
{
    static $prefix;
    return $prefix ??= load_configuration();
}

function load_configuration(): string
{
    Run::$step = STEP_WORDPRESS;
    chdir(folders()->core);
    early_filter('enable_maintenance_mode', fn () => false);
    early_filter('wp_fatal_error_handler_enabled', fn () => false);
    early_filter('enable_wp_debug_mode_checks', function () {
        throw new Configured();
    });
    try {
        require folders()->core . '/wp-load.php';
    } catch (Configured $configured) {
        Run::$step = STEP_PHP;
        return (string) ($table_prefix ?? $GLOBALS['table_prefix'] ?? '');
    }
    fail(STEP_WORDPRESS, 'wp-config.php did not load WordPress. It must end by requiring wp-settings.php.');
}

function setting(string $name, $otherwise = '')
{
    return defined($name) ? constant($name) : $otherwise;
}
