<?php
// Remove uploads that will not be used.

namespace SiteOps;

function main(array $arguments): bool
{
    remove_stage(stage_of($arguments));
    return true;
}
