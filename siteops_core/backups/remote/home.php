<?php

namespace SiteOps;

function main(array $arguments): string
{
    return encode_name(getcwd());
}
