<?php
// The logs that can be read as they are.

namespace SiteOps;

function main(array $arguments): array
{
    $files = [];
    foreach (find_logs() as $path => $real) {
        if (!is_packed($real)) {
            $files[] = [
                'name' => basename($real),
                'path' => (string) $path,
                'size' => filesize($real),
                'created_at' => min(filectime($real), filemtime($real)),
                'modified_at' => filemtime($real),
            ];
        }
    }
    return ['debugger' => defined('WP_DEBUG') && WP_DEBUG, 'files' => $files];
}
