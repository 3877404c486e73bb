<?php
// The contents of some files, until the room for them is used up. Of a long one, only its two ends.

namespace SiteOps;

function main(array $arguments): array
{
    $read = [];
    $room = $arguments['room'];
    foreach ($arguments['files'] as $name) {
        $file = located($name);
        $content = is_file($file) && is_readable($file) ? both_ends($file, $arguments['largest']) : null;
        $read[] = $content === null ? null
            : ['size' => filesize($file), 'mode' => fileperms($file) & 0777, 'content' => base64_encode($content)];
        if (($room -= strlen($content ?? '')) <= 0) {
            break;
        }
    }
    return ['files' => $read];
}

function both_ends(string $file, int $largest): ?string
{
    $size = filesize($file);
    $half = intdiv($largest, 2);
    $start = @file_get_contents($file, false, null, 0, $size > $largest ? $half : $largest);
    if ($start === false) {
        return null;
    }
    return $size > $largest ? $start . @file_get_contents($file, false, null, $size - $half, $half) : $start;
}
