<?php
// Send a part of a log. Its bytes are counted after unpacking.

namespace SiteOps;

function main(array $arguments): bool
{
    ['path' => $path, 'start' => $skip, 'length' => $left] = $arguments;
    $handle = @fopen(decode_name($path), 'rb') ?: fail('unreadable', 'The log cannot be read.');
    if (substr($path, -3) !== '.gz') {
        fseek($handle, $skip);
        while ($left > 0 && ($piece = fread($handle, min($left, PIECE))) != '') {
            send('d', $piece);
            $left -= strlen($piece);
        }
        return true;
    }
    foreach (unpacked($handle) as $whole) {
        $piece = (string) substr($whole, $skip, $left);
        $piece === '' || send('d', $piece);
        $skip = max($skip - strlen($whole), 0);
        $left -= strlen($piece);
    }
    return true;
}

// gzread() would take a file that is still being packed for a whole one.
function unpacked($handle): \Generator
{
    function_exists('inflate_init') || fail('unreadable', 'The log is packed, and this PHP has no zlib extension.');
    $member = null;
    $data = '';
    while ($data != '' || ($data = fread($handle, 8192)) != '') {
        $member ??= inflate_init(ZLIB_ENCODING_GZIP);
        $before = inflate_get_read_len($member);
        if (($piece = @inflate_add($member, $data)) === false) {
            break;
        }
        yield $piece;
        $has_ended = inflate_get_status($member) === ZLIB_STREAM_END;
        $data = $has_ended ? substr($data, inflate_get_read_len($member) - $before) : '';
        $member = $has_ended ? null : $member;
    }
    $member === null || fail('unreadable', 'The log cannot be read.');
}
