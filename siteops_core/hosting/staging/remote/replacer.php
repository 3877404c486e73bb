<?php
// Replace addresses and folders in a stored value, in one pass. Nothing is unserialized, so no class is ever loaded.

namespace SiteOps;

final class Replacer
{
    // As it is, escaped once or more for JSON, percent-encoded once or more, or as an HTML entity.
    private const SLASH = '(\\\\{0,7}/|%(?:25){0,3}2F|\\\\{1,4}u002F|&#x2F;|&#0?47;)';
    private const COLON = '(?::|%(?:25){0,3}3A|\\\\{1,4}u003A|&#x3A;|&#0?58;)';
    // As page builders store markup. A part of a signed token has a dot beside it.
    private const BASE64 = '~(?<![\w+/.-])[A-Za-z0-9+/]{16,}+={0,2}+(?![\w+/=-]|\.[\w-])~';
    private const END_OF_NAME = '(?![a-z0-9_@-]|\.[a-z0-9]|' . self::COLON . '\d)';
    private const COUNTED = '/(?<!\w)(?:(s:)(\d{1,10}):"|(C:\d+:"[^"]{1,500}":)(\d{1,10}):\{)/';
    private const SERIALIZED_IN_JSON = '/(?<!\\\\)"[aOsC]:\d+:(?:[^"\\\\]++|\\\\.)*+"/s';

    // Each is [old without scheme, new scheme, new without scheme]. A folder has no scheme.
    private array $changes = [];
    private string $pattern;
    private array $encoded = [];

    // Both are lists of [old, new]. An old address is found under either scheme, and under none.
    public function __construct(array $addresses, array $folders = [])
    {
        // In both branches, group 1 is the colon after a scheme and group 2 the form of the slashes.
        $branches = [];
        if ($addresses) {
            $start = '(?:https?(' . self::COLON . ')|(?<![:/\\\\])(?<!%3A))' . self::SLASH . '\g{2}';
            $branches[] = $start . $this->alternatives($addresses);
        }
        if ($folders) {
            $branches[] = '(?<![\w./\\\\-])()' . self::SLASH . $this->alternatives($folders);
        }
        $this->pattern = '~(?|' . (implode('|', $branches) ?: '(*FAIL)') . ')' . self::END_OF_NAME . '~i';
        foreach ($this->words() as $word) {
            // Its letters depend on its place in the text, and those at either end on its neighbours too.
            foreach ([0, 2, 3] as $before => $skipped) {
                $length = intdiv(($before + strlen($word)) * 8, 6) - $skipped;
                $this->encoded[] = substr(base64_encode(str_repeat(' ', $before) . $word), $skipped, $length);
            }
        }
    }

    // Every value that would change holds one of these, in some letter case.
    public function needles(): array
    {
        return array_filter([...$this->words(), ...$this->encoded]);
    }

    private function words(): array
    {
        $longest_word = function (array $change): string {
            $words = preg_split('~[/:]~', $change[0]);
            usort($words, fn ($one, $other) => strlen($other) - strlen($one));
            return $words[0];
        };
        return array_values(array_unique(array_map($longest_word, $this->changes)));
    }

    // Whatever states its length in bytes is rewritten by itself and counted again, however deep it lies.
    public function replace(string $value): string
    {
        $result = '';
        for ($done = $at = 0; preg_match(self::COUNTED, $value, $match, PREG_OFFSET_CAPTURE, $at);) {
            $is_string = !isset($match[3]);
            [$lead, $length, $open, $close] = $is_string ? ['s:', $match[2][0], ':"', '";'] : [$match[3][0], $match[4][0], ':{', '}'];
            $at = $match[0][1] + strlen($match[0][0]);
            if (substr($value, $at + (int) $length, strlen($close)) !== $close) {
                continue;
            }
            $old = (string) substr($value, $at, (int) $length);
            $new = $this->replace($old);
            $result .= $this->in_text((string) substr($value, $done, $match[0][1] - $done));
            $result .= $lead . ($new === $old ? $length : strlen($new)) . $open . $new . $close;
            $done = $at += (int) $length + strlen($close);
        }
        return $result . $this->in_text((string) substr($value, $done));
    }

    private function in_text(string $text): string
    {
        $result = '';
        for ($done = 0; preg_match(self::SERIALIZED_IN_JSON, $text, $match, PREG_OFFSET_CAPTURE, $done);) {
            [$literal, $start] = $match[0];
            $result .= $this->plainly((string) substr($text, $done, $start - $done)) . $this->in_json_string($literal);
            $done = $start + strlen($literal);
        }
        return $result . $this->plainly((string) substr($text, $done));
    }

    private function in_json_string(string $literal): string
    {
        $old = json_decode($literal);
        if (!is_string($old)) {
            return $this->plainly($literal);
        }
        $new = $this->replace($old);
        $style = (strpos($literal, '\\/') === false ? JSON_UNESCAPED_SLASHES : 0) | (preg_match('/[\x80-\xFF]/', $literal) ? JSON_UNESCAPED_UNICODE : 0);
        return $new === $old ? $literal : json_encode($new, $style | JSON_THROW_ON_ERROR);
    }

    private function in_base64(string $text): string
    {
        $holds = fn ($text) => array_filter($this->encoded, fn ($needle) => $needle !== '' && strpos($text, $needle) !== false);
        return !$holds($text) ? $text : preg_replace_callback(self::BASE64, function (array $match) use ($holds): string {
            $old = $holds($match[0]) ? (string) base64_decode($match[0], true) : '';
            return base64_encode($old) === $match[0] && !is_opaque($old) ? base64_encode($this->replace($old)) : $match[0];
        }, $text) ?? $text;
    }

    private function plainly(string $text): string
    {
        $text = $this->in_base64($text);
        $result = preg_replace_callback($this->pattern, function (array $match): string {
            [, $scheme, $new] = $this->changes[(int) $match['MARK']];
            [, $after_scheme, $slash] = $match;
            $colon = $slash[0] === '%' ? strtr($slash, ['2F' => '3A', '2f' => '3a']) : ':';
            $written = $slash . strtr($new, ['/' => $slash, ':' => $colon]);
            return $scheme === '' ? $written : ($after_scheme === '' ? '' : $scheme . $after_scheme) . $slash . $written;
        }, $text);
        if ($result === null) {
            throw new \RuntimeException('A value could not be searched: PCRE error ' . preg_last_error());
        }
        return $result;
    }

    // The longest comes first, and each new one stands for itself, so example.com/staging is never made longer.
    private function alternatives(array $pairs): string
    {
        $changes = [];
        foreach ([...$pairs, ...array_map(fn ($pair) => [$pair[1], $pair[1]], $pairs)] as [$old, $new]) {
            $old = trim(preg_replace('~^https?://~i', '', $old), '/');
            preg_match('~^(?:(https?)://)?(.*)$~s', $new, $parts);
            $changes[$old] ??= [$old, $parts[1], trim($parts[2], '/')];
        }
        usort($changes, fn ($one, $other) => strlen($other[0]) - strlen($one[0]));
        $patterns = [];
        foreach ($changes as $change) {
            $literal = strtr(preg_quote($change[0], '~'), ['/' => '\g{2}', '\:' => self::COLON]);
            $patterns[] = "$literal(*MARK:" . count($this->changes) . ')';
            $this->changes[] = $change;
        }
        return '(?:' . implode('|', $patterns) . ')';
    }
}

// A binary format has lengths and offsets of its own.
function is_opaque(string $value): bool
{
    return !preg_match('/^[aOsC]:\d+:/', $value) && preg_match('/[\x00-\x08\x0E-\x1F]/', $value);
}

function is_readable_by_php(string $value): bool
{
    return preg_match('/^[aOs]:\d+:/', $value) && @unserialize($value, ['allowed_classes' => false]) !== false;
}

// Whether a text names an old host in a way that no replacement knows: by itself, or with another "www.".
function names_old_host(string $text, array $addresses): bool
{
    $bare = fn ($address) => preg_replace('~^(https?://)?(www\.)?~i', '', $address);
    [$olds, $news] = [array_map($bare, array_column($addresses, 0)), array_map($bare, array_column($addresses, 1))];
    $names = array_map(fn ($old) => preg_quote($old, '~'), array_diff($olds, $news));
    $longer = array_filter($news, fn ($new) => array_filter($olds, fn ($old) => $old !== $new && stripos($new, $old) !== false));
    return $names && preg_match('~(?<![\w@.-])(www\.)?(' . implode('|', $names) . ')(?![\w@-]|\.\w|:\d)~i', str_ireplace($longer, '', $text));
}
