<?php
// File names as text, reversibly. The format is described in text.py.

namespace SiteOps;

function encode_name(string $name): string
{
    if (preg_match('/^[^\x{FFFD}]*+$/uD', $name)) {
        return $name;
    }
    $valid = '[\xC2-\xDF][\x80-\xBF]'
        . '|(?:\xE0[\xA0-\xBF]|\xED[\x80-\x9F]|[\xE1-\xEC\xEE\xEF][\x80-\xBF])[\x80-\xBF]'
        . '|(?:\xF0[\x90-\xBF]|[\xF1-\xF3][\x80-\xBF]|\xF4[\x80-\x8F])[\x80-\xBF]{2}';
    return preg_replace_callback(
        '/(?!\xEF\xBF\xBD)(?:' . $valid . ')|([\x80-\xFF])/',
        fn ($match) => isset($match[1]) ? sprintf("\u{FFFD}%02X", ord($match[1])) : $match[0],
        $name
    );
}

function decode_name(string $text): string
{
    return preg_replace_callback('/\xEF\xBF\xBD([89A-F][0-9A-F])/', fn ($match) => hex2bin($match[1]), $text);
}
