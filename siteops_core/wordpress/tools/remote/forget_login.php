<?php
// Delete the row of a link that was never used.

namespace SiteOps;

function main(array $arguments): bool
{
    global $wpdb;
    return (bool) $wpdb->delete("{$wpdb->base_prefix}options", ['option_name' => $arguments['option']]);
}
