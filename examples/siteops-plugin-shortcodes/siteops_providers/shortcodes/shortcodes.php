<?php

namespace SiteOps;

function main(array $arguments): array
{
    return array_values(array_filter($arguments['names'], fn ($name) => !shortcode_exists($name)));
}
