<?php
// Every log, rotated ones too, with a hash of its first line, which stays the same when it is renamed or compressed.

namespace SiteOps;

function main(array $arguments): array
{
    $logs = [];
    foreach (find_logs() as $real) {
        $is_gzip = substr($real, -3) === '.gz';
        $handle = is_packed($real) && !$is_gzip ? false : @fopen($is_gzip ? "compress.zlib://$real" : $real, 'rb');
        $first_line = $handle ? (string) fgets($handle, 4096) : '';
        if ($first_line !== '') {
            $logs[] = [
                'path' => $real,
                'first_line' => hash('sha256', $first_line),
                'size' => filesize($real),
                'modified_at' => max(0, filemtime($real)),
            ];
        }
    }
    return ['logs' => $logs];
}
