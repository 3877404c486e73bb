<?php

namespace SiteOps;

// Whole or not at all, with the mode and group that it had. The draft ends in .php, so that it is never served as text.
function replace_file(string $file, string $content): bool
{
    $draft = dirname($file) . '/.siteops-draft-' . hash('crc32b', $file) . '.php';
    $is_written = @file_put_contents($draft, $content) === strlen($content) && @chmod($draft, fileperms($file) & 0777);
    function_exists('chown') && @chown($draft, fileowner($file));
    $is_written = $is_written && (filegroup($draft) === filegroup($file) || @chgrp($draft, filegroup($file)) || fileperms($file) & 0004);
    $is_written = $is_written && @rename($draft, $file);
    @unlink($draft);
    return $is_written;
}
