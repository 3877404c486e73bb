<?php
// Empty the object cache, and place the script that a request will run. Returns where that can be asked for.

namespace SiteOps;

function main(array $arguments): array
{
    wp_cache_flush();
    array_map('unlink', glob(folders()->core . '/siteops-purge-*.php') ?: []);
    @file_put_contents($script = folders()->core . "/$arguments[name]", $arguments['code']) && @chmod($script, 0644);
    return ['home' => home_url(), 'core' => site_url()];
}
