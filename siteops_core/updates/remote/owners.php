<?php
// What a root login writes belongs to root, and WordPress could then neither update nor delete it.

namespace SiteOps;

// When this run ends, what it has made under `$paths()` goes to whoever owns `$model` now.
function keep_owner(string $model, callable $paths): void
{
    [$owner, $group, $since] = [@fileowner($model), @filegroup($model), time() - 1];
    if ($owner && function_exists('lchown') && (!function_exists('posix_geteuid') || posix_geteuid() === 0)) {
        register_shutdown_function(function () use ($paths, $owner, $group, $since) {
            clearstatcache();
            foreach ($paths() as $path) {
                hand_over($path, $owner, $group, $since);
            }
        });
    }
}

// No link is followed, and a file with a second name is left alone: either could lead out of the site.
function hand_over(string $path, int $owner, int $group, int $since): void
{
    if (!$facts = @lstat($path)) {
        return;
    }
    $is_folder = !is_link($path) && is_dir($path);
    foreach ($is_folder ? array_diff(@scandir($path) ?: [], ['.', '..']) : [] as $name) {
        hand_over("$path/$name", $owner, $group, $since);
    }
    if ($facts['uid'] === 0 && $facts['ctime'] >= $since && ($is_folder || $facts['nlink'] === 1)) {
        @lchown($path, $owner) && @lchgrp($path, $group);
    }
}
