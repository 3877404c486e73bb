<?php
// List a folder, view a file or delete one, inside the home folder only.

namespace SiteOps;

const MOST_ENTRIES = 20000;
const MOST_BYTES = 512 * 1024;
const REFUSED = 'fm_remote_error';
const PICTURES = [
    'avif' => 'image/avif', 'bmp' => 'image/bmp', 'gif' => 'image/gif', 'ico' => 'image/x-icon', 'jpeg' => 'image/jpeg',
    'jpg' => 'image/jpeg', 'png' => 'image/png', 'svg' => 'image/svg+xml', 'webp' => 'image/webp',
];

function main(array $arguments): array
{
    $path = tidy(decode_name($arguments['path']));
    $shown = encode_name($path);
    $real = realpath("./$path");
    if ($real === false) {
        fail('not_found', "There is no file or folder $shown.");
    }
    if (!is_at_home($real)) {
        fail(REFUSED, "$shown leads out of the home folder.");
    }
    if ($arguments['action'] === 'list') {
        return ['path' => $shown] + listing($real, $shown);
    }
    if (!is_file($real)) {
        fail(REFUSED, "$shown is not a regular file.");
    }
    if ($arguments['action'] === 'view') {
        return ['path' => $shown] + content($real, $shown);
    }
    if (is_link("./$path")) {
        fail(REFUSED, "$shown is a link, and only regular files can be deleted here.");
    }
    if (!@unlink($real)) {
        fail(REFUSED, "This login may not delete $shown.");
    }
    return ['deleted' => $shown];
}

function tidy(string $path): string
{
    $parts = [];
    foreach (explode('/', $path) as $part) {
        if ($part === '..') {
            array_pop($parts) ?? fail(REFUSED, 'The path leads out of the home folder.');
        } elseif ($part !== '' && $part !== '.') {
            $parts[] = $part;
        }
    }
    return implode('/', $parts);
}

function is_at_home(string $real): bool
{
    return strpos("$real/", rtrim(realpath('.'), '/') . '/') === 0;
}

function listing(string $folder, string $shown): array
{
    $handle = @opendir($folder) ?: fail(REFUSED, "$shown is not a folder that this login may read.");
    $entries = [];
    while (($name = readdir($handle)) !== false) {
        if ($name === '.' || $name === '..') {
            continue;
        }
        if (count($entries) === MOST_ENTRIES) {
            return ['entries' => $entries, 'truncated' => true];
        }
        $entries[] = ['name' => encode_name($name)] + describe("$folder/$name");
    }
    return ['entries' => $entries, 'truncated' => false];
}

function describe(string $file): array
{
    $is_link = is_link($file);
    $is_ours = !$is_link || is_at_home((string) realpath($file));
    return [
        'type' => @is_dir($file) ? 'dir' : 'file',
        'link' => $is_link,
        'size' => $is_ours && @is_file($file) ? filesize($file) : null,
        'mtime' => @lstat($file)['mtime'] ?? 0,
    ];
}

function content(string $file, string $shown): array
{
    $bytes = @file_get_contents($file, false, null, 0, MOST_BYTES);
    if ($bytes === false) {
        fail(REFUSED, "This login may not read $shown.");
    }
    return [
        'size' => filesize($file),
        'content_b64' => base64_encode($bytes),
        'truncated' => filesize($file) > MOST_BYTES,
        'binary' => strpos($bytes, "\0") !== false,
        'image' => PICTURES[strtolower(pathinfo($file, PATHINFO_EXTENSION))] ?? null,
    ];
}
