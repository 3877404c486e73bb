<?php
// Arguments: PATH

set_error_handler(function (int $level, string $message) {
    fwrite(STDERR, $message);
    exit(1);
});

is_dir($argv[1]) && trigger_error('It is a folder.');
readfile($argv[1]);
