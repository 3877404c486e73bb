<?php
// Stand-ins for functions that hosts disable. PHP looks for a function in our namespace first.

namespace SiteOps;

if (!function_exists('readlink')) {
    function readlink(string $link): string
    {
        return (new \SplFileInfo($link))->getLinkTarget();
    }
}

if (!function_exists('getenv')) {
    function getenv(string $name)
    {
        return $_SERVER[$name] ?? false;
    }
}

// Callers already expect these to fail, since only root may do much with them.
if (!function_exists('chgrp')) {
    function chgrp(): bool
    {
        return false;
    }
}

if (!function_exists('lchgrp')) {
    function lchgrp(): bool
    {
        return false;
    }
}
