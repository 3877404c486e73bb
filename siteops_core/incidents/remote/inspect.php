<?php
// What can be seen without loading WordPress.
namespace SiteOps;

function main(array $arguments): array
{
    $root = folders()->root;
    $full = array_filter([$root, "$root/wp-content", "$root/wp-content/uploads"], __NAMESPACE__ . '\is_full');
    return [
        'php' => PHP_VERSION,
        'full_folder' => encode_name((string) reset($full)),
        'in_maintenance' => is_in_force(folders()->core . '/.maintenance'),
    ];
}

// WordPress ignores the flag that it writes itself once that is ten minutes old.
function is_in_force(string $flag): bool
{
    $is_dated = preg_match('/^<\?php\s+\$upgrading\s*=\s*(\d+)\s*;\s*(\?>\s*)?$/', (string) @file_get_contents($flag, false, null, 0, 4096), $written);
    return $is_dated ? time() - (int) $written[1] < 600 : file_exists($flag);
}

// Only writing shows a quota, or a disk that has run out of inodes.
function is_full(string $folder): bool
{
    $file = "$folder/.siteops-" . bin2hex(random_bytes(8));
    error_clear_last();
    @file_put_contents($file, str_repeat('0', 65536));
    $error = error_get_last()['message'] ?? '';
    @unlink($file);
    return (bool) preg_match('/No space left|quota exceeded|out of free disk space/i', $error);
}
