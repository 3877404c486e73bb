<?php
// The folder that the option upload_path names, if it is in use and lies outside all that is saved.

namespace SiteOps;

function main(array $arguments): ?string
{
    $options = quoted(table_prefix() . 'options');
    $rows = rows("SELECT option_value FROM $options WHERE option_name = 'upload_path'", 'read upload_path');
    $path = trim($rows[0]['option_value'] ?? '');
    if ($path === '' || defined('UPLOADS')) {
        return null;
    }
    $path = starts_with($path, '/') ? $path : ABSPATH . $path;
    if (!$real = @realpath($path)) {
        return null;
    }
    foreach (array_map(__NAMESPACE__ . '\decode_name', $arguments['saved']) as $folder) {
        $is_behind_a_link = starts_with("$path/", "$folder/") && strpos($path, '..') === false;
        if ($is_behind_a_link || starts_with("$real/", (realpath($folder) ?: $folder) . '/')) {
            return null;
        }
    }
    return encode_name($real);
}
