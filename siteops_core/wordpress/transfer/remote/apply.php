<?php
// Put staged files in place. Each step notes how to take it back, and what it replaces waits in the stage.

namespace SiteOps;

final class Applier
{
    private string $stage;
    private array $undo = [];

    public function __construct(string $stage)
    {
        $this->stage = $stage;
    }

    // A folder that still holds something excluded stays.
    public function remove(string $path): void
    {
        if (is_link($path) || is_file($path)) {
            $this->set_aside($path);
        } elseif (($mode = @fileperms($path)) && @rmdir($path)) {
            $this->undo[] = ['mkdir', $path, $mode & 07777];
        }
    }

    // Where the link's target cannot be made, the later steps make a plain file or folder.
    public function link(string $path, string $target, bool $to_folder, bool $to_file): void
    {
        $target = decode_name($target);
        $behind = $this->seen_from($path, $target);
        $needed = $to_folder ? $behind : dirname($behind);
        if (($to_folder || $to_file) && !is_dir($needed) && !@mkdir($needed, 0755, true)) {
            return;
        }
        if (function_exists('symlink') && @symlink($target, $path)) {
            $this->undo[] = ['unlink', $path];
        }
    }

    public function folder(string $path): void
    {
        if (!is_dir($path)) {
            $path = $this->behind_links($path);
            $this->must(@mkdir($path, 0755, true));
            $this->undo[] = ['rmdir', $path];
            $this->give_owner($path, dirname($path));
        }
    }

    public function file(string $path, int $number, int $mode, int $mtime, bool $through_link): void
    {
        $path = $through_link ? $this->behind_links($path) : $path;
        $new = "$this->stage/$number";
        $mtime = $mtime ?: time();
        // PHP's opcode cache notices a new file only by its time.
        @touch($new, $mtime === @filemtime($path) ? $mtime + 1 : $mtime);
        $this->give_owner($new, file_exists($path) ? $path : dirname($path));
        $this->must(@chmod($new, $mode));
        if (is_link($path) || is_file($path)) {
            $this->set_aside($path);
        }
        $this->must(@rename($new, $path));
        $this->undo[] = ['unlink', $path];
    }

    // Only its owner may change a file's mode, and that is no reason to give up.
    public function mode(string $path, int $mode): void
    {
        $before = @fileperms($path);
        if (@chmod($path, $mode)) {
            $this->undo[] = ['chmod', $path, $before & 07777];
        }
    }

    public function take_back(): bool
    {
        $is_whole = true;
        foreach (array_reverse($this->undo) as $step) {
            $is_whole = @call_user_func(...$step) && $is_whole;
        }
        return $is_whole;
    }

    private function set_aside(string $path): void
    {
        if (is_link($path)) {
            $target = readlink($path);
            $this->must(@unlink($path));
            $this->undo[] = ['symlink', $target, $path];
            return;
        }
        $aside = "$this->stage/old-" . count($this->undo);
        $this->must(@rename($path, $aside));
        $this->undo[] = ['rename', $aside, $path];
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

function main(array $arguments): bool
{
    $batches = iterator_to_array(received(), false);
    $stage = stage_of($arguments);
    $applier = new Applier($stage);
    try {
        foreach ($batches as $batch) {
            foreach (json_decode($batch, true) as $step) {
                [$action, $path] = array_splice($step, 0, 2);
                clearstatcache();
                $applier->$action(dirname($stage) . '/' . decode_name($path), ...$step);
            }
        }
    } catch (\Throwable $error) {
        $cause = "Could not change $path: {$error->getMessage()}.";
        $applier->take_back() ? fail('unchanged', "$cause No file was changed.") : fail('partly_changed', "$cause Some files were changed.");
    }
    remove_stage($stage);
    return true;
}
