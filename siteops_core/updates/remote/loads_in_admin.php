<?php
// Answers only if WordPress loads as wp-admin and cron do. This needs no page, so a firewall does not stand in its way.

namespace SiteOps;

function main(array $arguments): bool
{
    act_as_administrator();
    return true;
}
