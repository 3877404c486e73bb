<?php
// Answer for each file asked: the Same as the worker's, Gone, Unreadable, or its Data and then an End with its hash.

namespace SiteOps;

function main(array $arguments): bool
{
    foreach (received() as $batch) {
        foreach (json_decode($batch, true) as [$path, $known_hash]) {
            send_file(decode_name("$arguments[folder]/$path"), $known_hash);
        }
    }
    return true;
}

function send_file(string $file, string $known_hash): void
{
    if (!is_file($file)) {
        send('G');
    } elseif ($known_hash !== '' && hash_like($known_hash, $file) === $known_hash) {
        send('S');
    } elseif ($handle = @fopen($file, 'rb')) {
        send_content($handle);
        fclose($handle);
    } else {
        send('U');
    }
}

// A hash of 40 digits is a file's id in git.
function hash_like(string $known_hash, string $file): string
{
    $is_for_git = strlen($known_hash) === 40;
    $hash = hash_init($is_for_git ? 'sha1' : 'sha256');
    hash_update($hash, $is_for_git ? 'blob ' . @filesize($file) . "\0" : '');
    return @hash_update_file($hash, $file) ? hash_final($hash) : '';
}

function send_content($handle): void
{
    $hash = hash_init('sha256');
    // A log that keeps growing is sent as far as it went when it was opened.
    for ($left = fstat($handle)['size']; $left > 0 && !feof($handle); $left -= strlen($piece)) {
        $piece = @fread($handle, min(PIECE, $left));
        if ($piece === false) {
            send('U');
            return;
        }
        hash_update($hash, $piece);
        send('D', $piece);
    }
    send('E', hash_final($hash));
}
