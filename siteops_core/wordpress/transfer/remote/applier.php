<?php
// Put staged files in place. What a step replaces waits in the stage, and how to take it back is written to a journal
// there before the step is taken, so another process can undo the work of one that was killed.

namespace SiteOps;

final class Applier
{
    // Files that were written after they were last looked at. No backup has them, so they stay.
    public array $kept = [];
    public array $notes = [];
    private string $stage;
    private int $asides = 0;

    public function __construct(string $stage)
    {
        $this->stage = $stage;
    }

    public function apply(array $steps): void
    {
        foreach ($steps as $step) {
            [$action, $path] = array_splice($step, 0, 2);
            clearstatcache();
            try {
                $this->$action(dirname($this->stage) . '/' . decode_name($path), ...$step);
            } catch (\Throwable $error) {
                throw new \RuntimeException("Could not change $path: {$error->getMessage()}.");
            }
        }
    }

    // Each entry leaves the journal once it is undone, so this too may be broken off and begun again.
    public function take_back(): bool
    {
        $entries = @file("$this->stage/journal") ?: [];
        $journal = $entries ? fopen("$this->stage/journal", 'r+') : null;
        $size = array_sum(array_map('strlen', $entries));
        foreach (array_reverse($entries) as $entry) {
            clearstatcache();
            if (substr($entry, -1) === "\n" && !$this->undo(...array_map(__NAMESPACE__ . '\decode_name', json_decode($entry)))) {
                return false;
            }
            ftruncate($journal, $size -= strlen($entry));
        }
        return true;
    }

    // The step may never have been taken.
    private function undo(string $action, string $path, string $detail = ''): bool
    {
        $exists = is_link($path) || file_exists($path);
        switch ($action) {
            case 'unlink':
                return !(is_link($path) || is_file($path)) || @unlink($path);
            case 'bring_back':
                $aside = "$this->stage/$detail";
                return $exists || !(is_link($aside) || file_exists($aside)) || @rename($aside, $path);
            case 'mkdir':
                return $exists || (@mkdir($path) && @chmod($path, (int) $detail));
        }
        // A folder may have gained a file, and a mode may not be ours to change.
        $action === 'rmdir' ? @rmdir($path) : @chmod($path, (int) $detail);
        return true;
    }

    private function note(string ...$undo): void
    {
        $entry = json_encode(array_map(__NAMESPACE__ . '\encode_name', $undo)) . "\n";
        $this->must(@file_put_contents("$this->stage/journal", $entry, FILE_APPEND) === strlen($entry));
    }

    // A folder that still holds something stays.
    private function remove(string $path, ?string $known): void
    {
        if (is_link($path) || is_file($path)) {
            $this->is_newer($path, $known) || $this->set_aside($path);
        } elseif ($mode = @fileperms($path)) {
            $this->note('mkdir', $path, (string) ($mode & 07777));
            @rmdir($path);
        }
    }

    // Where the link's target cannot be made, the later steps make a plain file or folder.
    private function link(string $path, string $target, bool $to_folder, bool $to_file): void
    {
        $target = decode_name($target);
        $behind = $this->seen_from($path, $target);
        $needed = $to_folder ? $behind : dirname($behind);
        if (($to_folder || $to_file) && !is_dir($needed) && !@mkdir($needed, 0755, true)) {
            return;
        }
        if (!is_link($path) && !file_exists($path)) {
            $this->note('unlink', $path);
            if (!function_exists('symlink') || !@symlink($target, $path)) {
                $outcome = $to_folder || $to_file ? 'a copy takes its place' : 'it is left out';
                $this->notes[] = 'This server lets us make no link from ' . encode_name($path) . ' to ' . encode_name($target) . ", so $outcome.";
            }
        }
    }

    private function folder(string $path): void
    {
        if (!is_dir($path)) {
            $path = $this->behind_links($path);
            $this->note('rmdir', $path);
            $this->must(@mkdir($path, 0755, true));
            $this->give_owner($path, dirname($path));
        }
    }

    private function file(string $path, int $number, int $mode, int $mtime, bool $through_link, ?string $known): void
    {
        $path = $through_link ? $this->behind_links($path) : $path;
        if ($this->is_newer($path, $known)) {
            return;
        }
        $new = "$this->stage/$number";
        $mtime = $mtime ?: time();
        $this->must(is_file($new));
        // PHP's opcode cache notices a new file only by its time.
        @touch($new, $mtime === @filemtime($path) ? $mtime + 1 : $mtime);
        $this->give_owner($new, file_exists($path) ? $path : dirname($path));
        $this->must(@chmod($new, $mode));
        if (is_link($path) || is_file($path)) {
            $this->set_aside($path);
        }
        $this->note('unlink', $path);
        $this->must(@rename($new, $path));
    }

    // Only its owner may change a file's mode, and that is no reason to give up.
    private function mode(string $path, int $mode): void
    {
        $this->note('chmod', $path, (string) (@fileperms($path) & 07777));
        @chmod($path, $mode);
    }

    private function is_newer(string $path, ?string $known): bool
    {
        $is_newer = $known !== null && !is_link($path) && is_file($path) && is_readable($path) && hash_file('sha256', $path) !== $known;
        if ($is_newer) {
            $this->kept[] = encode_name($path);
        }
        return $is_newer;
    }

    private function set_aside(string $path): void
    {
        $aside = 'old-' . $this->asides++;
        $this->note('bring_back', $path, $aside);
        $this->must(@rename($path, "$this->stage/$aside"));
    }

    // Matters when the login is root: the web server's user must still be able to write.
    private function give_owner(string $path, string $model): void
    {
        if (@fileowner($path) !== @fileowner($model) && function_exists('chown') && @chown($path, fileowner($model))) {
            @chgrp($path, filegroup($model));
        }
    }

    private function behind_links(string $path): string
    {
        for ($hops = 0; $hops < 40 && is_link($path); $hops++) {
            $path = $this->seen_from($path, readlink($path));
        }
        return $path;
    }

    private function seen_from(string $link, string $target): string
    {
        return $target[0] === '/' ? $target : realpath(dirname($link)) . "/$target";
    }

    private function must(bool $succeeded): void
    {
        if (!$succeeded) {
            throw new \RuntimeException(last_error());
        }
    }
}
