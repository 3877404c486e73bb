<?php
// Switches a plugin off with its hooks, wherever on the network it is on.

namespace SiteOps;

function main(array $arguments): bool
{
    act_as_administrator();
    $files = plugin_files(decode_name($arguments['slug']));
    if ($on_network = array_intersect($files, active_on_network())) {
        deactivate_plugins($on_network, false, true);
    }
    foreach (site_ids() as $site) {
        foreach (array_intersect($files, active_on($site)) as $file) {
            on_site($site, function () use ($file) {
                // Where only another site runs it, it has not been loaded, and so has set no hook.
                plugin_sandbox_scrape($file);
                deactivate_plugins($file, false, false);
            });
        }
    }
    return true;
}
