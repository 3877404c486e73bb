<?php
// A log's last lines, newest first. It is read from its end, so its size does not matter.

namespace SiteOps;

const BLOCK = 64 * 1024;

function main(array $arguments): array
{
    $file = find_logs()[$arguments['file']] ?? null;
    if ($file === null || is_packed($file)) {
        fail('invalid_file', "{$arguments['file']} is not one of this site's logs. Give a path from their list.");
    }
    $handle = fopen($file, 'rb');
    $position = $size = fstat($handle)['size'];
    $text = '';
    $breaks = 0;
    while ($position > 0 && $breaks <= $arguments['limit'] && $size - $position < $arguments['most_bytes']) {
        $length = min(BLOCK, $position);
        $position -= $length;
        $block = (string) stream_get_contents($handle, $length, $position);
        $breaks += substr_count($block, "\n");
        $text = $block . $text;
    }
    $lines = explode("\n", substr($text, -1) === "\n" ? substr($text, 0, -1) : $text);
    if ($position > 0 && count($lines) > 1) {
        array_shift($lines);
    }
    return ['content' => implode("\n", array_reverse(array_slice($lines, -$arguments['limit'])))];
}
