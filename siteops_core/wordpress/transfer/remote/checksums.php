<?php
// A checksum of each live table.

namespace SiteOps;

function main(array $arguments): object
{
    $names = array_column(array_filter(own_tables(false), fn ($table) => !$table[1]), 0);
    return (object) array_combine($names, array_map(__NAMESPACE__ . '\checksum', $names));
}
