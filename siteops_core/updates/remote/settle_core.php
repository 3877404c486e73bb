<?php
// After core has changed: brings the database up to date, and frees the lock that an interrupted upgrader leaves.

namespace SiteOps;

function main(array $arguments): bool
{
    delete_option('core_updater.lock');
    if ((int) get_option('db_version') < $GLOBALS['wp_db_version']) {
        require_once ABSPATH . 'wp-admin/includes/upgrade.php';
        wp_upgrade();
    }
    return true;
}
