<?php
// One plugin's version, and the hash of each of its files.

namespace SiteOps;

function main(array $arguments): array
{
    $slug = $arguments['slug'];
    $top = folders()->plugins . "/$slug";
    if (!is_dir($top)) {
        fail('not_installed', "There is no plugin folder named $slug.");
    }
    $main_files = main_files($slug);
    $headers = reset($main_files) ?: ['version' => stable_tag("$top/readme.txt")];
    return $headers + ['files' => content_hashes(entries($top, $slug), "$slug/")];
}
