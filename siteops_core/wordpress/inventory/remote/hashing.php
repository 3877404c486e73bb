<?php
// Walk folders and hash what is in them. Whatever cannot be read has the hash null.

namespace SiteOps;

const LARGEST_READ = 4 * 1024 * 1024;
const IGNORED_FOLDERS = ['node_modules', '.git'];
const IGNORED_FILES = ['.DS_Store', 'error_log'];

function names_in(string $folder): ?array
{
    $names = @scandir($folder);
    return $names === false ? null : array_values(array_diff($names, ['.', '..']));
}

// Yields path => [file, type] for all that is under a folder, without following links.
function walk(string $folder, string $prefix, array $skipped_folders = []): \Generator
{
    $names = names_in($folder);
    if ($names === null) {
        yield $prefix => [$folder, 'unreadable'];
    }
    foreach ($names ?? [] as $name) {
        $type = @filetype("$folder/$name") ?: 'unreadable';
        if ($type !== 'dir') {
            yield "$prefix/$name" => ["$folder/$name", $type];
        } elseif (!in_array($name, $skipped_folders, true)) {
            yield from walk("$folder/$name", "$prefix/$name", $skipped_folders);
        }
    }
}

function digest(string $algorithm, string $bytes): string
{
    // OpenSSL is much the faster, but may be missing, or refuse MD5.
    return (function_exists('openssl_digest') ? @openssl_digest($bytes, $algorithm) : false) ?: hash($algorithm, $bytes);
}

// One hash for each algorithm, from a single read. A pipe or a device is never opened.
function file_digests(string $file, array $algorithms): ?array
{
    if (!is_file($file)) {
        return null;
    }
    if (filesize($file) > LARGEST_READ) {
        return is_readable($file) ? array_map(fn ($algorithm) => hash_file($algorithm, $file), $algorithms) : null;
    }
    $bytes = @file_get_contents($file);
    return $bytes === false ? null : array_map(fn ($algorithm) => digest($algorithm, $bytes), $algorithms);
}

function file_hash(string $file): ?string
{
    return file_digests($file, ['sha256'])[0] ?? null;
}

// Path => [hash, file if it is a link] for one file, or for a folder, which may itself be a link.
function entries(string $top, string $prefix): array
{
    $entries = [];
    foreach (is_dir($top) ? walk($top, $prefix, IGNORED_FOLDERS) : [$prefix => [$top, @filetype($top)]] as $path => $found) {
        [$file, $type] = $found;
        if ($type === 'link') {
            $entries[$path] = [digest('sha256', 'SYMLINK:' . readlink($file)), $file];
        } elseif ($type === 'unreadable' || ($type === 'file' && !in_array(basename($file), IGNORED_FILES, true))) {
            $entries[$path] = [file_hash($file), null];
        }
    }
    return $entries;
}

// The hash of the lines that sha256sum would print for these entries, sorted by path.
function set_hash(array $entries): ?string
{
    ksort($entries, SORT_STRING);
    $lines = '';
    foreach ($entries as $path => [$hash, $link]) {
        if ($hash === null) {
            return null;
        }
        $escaped = $link ? $path : strtr($path, ['\\' => '\\\\', "\n" => '\n', "\r" => '\r']);
        $lines .= ($escaped === $path ? '' : '\\') . "$hash  $escaped\n";
    }
    return digest('sha256', $lines);
}
