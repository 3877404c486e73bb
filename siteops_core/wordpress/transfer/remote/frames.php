<?php
// Frames to and from the worker. The format is described in frames.py.

namespace SiteOps;

const PIECE = 262144;

function send(string $kind, string $body = ''): void
{
    static $opening;
    $opening = $opening === null ? '[' . Run::$request['marker'] . ']' : '';
    $frame = $opening . $kind . pack('N', strlen($body)) . $body;
    for ($sent = 0; $sent < strlen($frame); $sent += $count) {
        $count = fwrite(STDOUT, $sent ? substr($frame, $sent) : $frame) ?: exit(1);
    }
}

// Yields kind => body. Input that stops before its closing frame is a failure.
function received(): \Generator
{
    while (true) {
        ['kind' => $kind, 'size' => $size] = unpack('akind/Nsize', read_exactly(5));
        if ($kind === '.') {
            return;
        }
        yield $kind => read_exactly($size);
    }
}

function read_exactly(int $size): string
{
    $data = $size ? (string) stream_get_contents(STDIN, $size) : '';
    return strlen($data) === $size ? $data : fail('cut_short', 'The transfer was cut short.');
}

function last_error(): string
{
    return preg_replace('/^.*: /s', '', error_get_last()['message'] ?? 'unknown cause');
}
