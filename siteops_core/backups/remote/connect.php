<?php
// Fails, with the cause, unless the site's configuration reaches its database.

namespace SiteOps;

function main(array $arguments): bool
{
    database();
    return true;
}
