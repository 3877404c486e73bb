<?php
// An object cache would go on serving the options of the database that was replaced.

namespace SiteOps;

function main(array $arguments): bool
{
    return wp_cache_flush() !== false;
}
