<?php
// Remove uploads that will not be used, a killed worker's too.

namespace SiteOps;

function main(array $arguments): bool
{
    remove_stages(dirname(stage_of($arguments)));
    return true;
}
