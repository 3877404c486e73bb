<?php
// Arguments: PATH MODE TRAILER. Standard input is the content and then TRAILER, which proves that all of it came.

[, $path, $mode, $trailer] = $argv;
$partial = dirname($path) . "/.siteops-$trailer";
register_shutdown_function(fn () => file_exists($partial) && unlink($partial));
set_error_handler(function (int $level, string $message) {
    fwrite(STDERR, $message);
    exit(1);
});

is_dir($path) && trigger_error('It is a folder.');
umask(077);
$file = fopen($partial, 'x+');
$size = stream_copy_to_stream(STDIN, $file) - strlen($trailer);
$size >= 0 && stream_get_contents($file, -1, $size) === $trailer || trigger_error('It was cut short.');
ftruncate($file, $size) && fclose($file) && chmod($partial, octdec($mode)) && rename($partial, $path) || exit(1);
