<?php
// List a selection of a folder, and what lies behind its links. Returns whether the folder exists.

namespace SiteOps;

const DEEPEST = 128;

final class Lister
{
    private array $options;
    private array $batch = [];

    public function __construct(array $options)
    {
        $this->options = $options;
    }

    // $above holds the real path of each folder on the way here.
    public function walk(string $folder, array $names, string $prefix, array $above): void
    {
        foreach (array_diff($names, ['.', '..']) as $name) {
            $path = $prefix . encode_name($name);
            $is_held = $this->holds($path, encode_name($name));
            if ($is_held || $this->leads_to($path)) {
                $this->visit("$folder/$name", $path, $is_held, $above);
            } elseif (in_array($path, $this->options['exclude'], true)) {
                $this->add('excluded', $path);
            }
        }
    }

    public function flush(): void
    {
        send('L', json_encode($this->batch));
        $this->batch = [];
    }

    private function visit(string $file, string $path, bool $is_held, array $above): void
    {
        $is_link = is_link($file);
        if ($is_link) {
            $this->add('link', $path, null, encode_name(readlink($file)));
        }
        $status = @stat($file);
        if (!$status) {
            if (!$is_link && !is_executable(dirname($file))) {
                $this->add('unreadable', $path);
            }
        } elseif (is_dir($file)) {
            $real = realpath($file);
            if ($is_link && $this->is_loop($real, $above)) {
                return;
            }
            $names = substr_count($path, '/') < DEEPEST - 1 ? @scandir($file) : false;
            $this->add($names === false ? 'unreadable' : 'folder', $path, $status);
            $this->walk($real, $names ?: [], "$path/", [...$above, $real]);
        } elseif (is_file($file) && $is_held) {
            $detail = $this->options['hashes'] ? (string) @hash_file('sha256', $file) : $this->stamp($status);
            $this->add(is_readable($file) ? 'file' : 'unreadable', $path, $status, $detail);
        }
    }

    private function is_loop(string $real, array $above): bool
    {
        return (bool) array_filter($above, fn ($folder) => strpos("$folder/", rtrim($real, '/') . '/') === 0);
    }

    // Times count in seconds, so a file written in this one could be written again with no trace.
    private function stamp(array $status): string
    {
        return $status['ctime'] >= time() - 1 ? '' : "$status[size]:$status[mtime]:$status[ctime]:$status[ino]";
    }

    private function holds(string $path, string $name): bool
    {
        $contains = fn ($top) => $top === '' || strpos("$path/", "$top/") === 0;
        $patterns = ['.siteops-transfer-*', ...$this->options['exclude_names']];
        $names = $this->options['include'] === [''] ? [$name] : explode('/', $path);
        foreach ($names as $each) {
            if (array_filter($patterns, fn ($pattern) => fnmatch($pattern, $each, FNM_NOESCAPE))) {
                return false;
            }
        }
        return array_filter($this->options['include'], $contains) && !array_filter($this->options['exclude'], $contains);
    }

    private function leads_to(string $path): bool
    {
        return (bool) array_filter($this->options['include'], fn ($top) => strpos($top, "$path/") === 0);
    }

    private function add(string $kind, string $path, ?array $status = null, string $detail = ''): void
    {
        $mtime = min(max($status['mtime'] ?? 0, 0), 4294967295);
        $this->batch[] = [$kind, $path, $status['size'] ?? 0, $status['mode'] ?? 0, $mtime, $detail];
        if (count($this->batch) >= 500) {
            $this->flush();
        }
    }
}

function main(array $arguments): bool
{
    $folder = realpath(decode_name($arguments['folder']));
    if ($folder === false || !is_dir($folder)) {
        return false;
    }
    $names = @scandir($folder) ?: fail('unreadable', "$arguments[folder] cannot be read: " . last_error() . '.');
    $lister = new Lister($arguments);
    $lister->walk($folder, $names, '', [$folder]);
    $lister->flush();
    return true;
}
