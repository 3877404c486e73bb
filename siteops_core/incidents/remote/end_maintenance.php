<?php
namespace SiteOps;

function main(array $arguments): bool
{
    $flag = folders()->core . '/.maintenance';
    if (file_exists($flag) && !@unlink($flag)) {
        fail('not_writable', 'This login may not delete .maintenance.');
    }
    return true;
}
