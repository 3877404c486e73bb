<?php
// Loaded by a site's wp-config.php. The script that a test has named waits here, until the test lets it go on.

if (class_exists('SiteOps\Run', false) && ($wanted = @file_get_contents(PAUSING . '/wanted'))) {
    if (preg_match("~$wanted~", json_encode(SiteOps\Run::$request['arguments']))) {
        rename(PAUSING . '/wanted', PAUSING . '/reached');
        for ($turns = 0; $turns < 3000 && file_exists(PAUSING . '/reached'); $turns++) {
            usleep(20000);
            clearstatcache();
        }
    }
}
