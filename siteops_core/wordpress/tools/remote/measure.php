<?php
// The bytes that the home folder takes on its disk, as du counts them: what cannot be read is passed over.

namespace SiteOps;

function main(array $arguments): int
{
    $bytes = 0;
    $shared = [];
    $paths = ['.'];
    while (($path = array_pop($paths)) !== null) {
        if (!$status = @lstat($path)) {
            continue;
        }
        if (($status['mode'] & 0170000) === 0040000) {
            foreach (array_diff(@scandir($path, SCANDIR_SORT_NONE) ?: [], ['.', '..']) as $name) {
                $paths[] = "$path/$name";
            }
        } elseif ($status['nlink'] > 1) {
            $shared["$status[dev]:$status[ino]"] = $status['blocks'] * 512;
            continue;
        }
        $bytes += $status['blocks'] * 512;
    }
    return $bytes + array_sum($shared);
}
