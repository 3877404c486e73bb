<?php
// Take uploads into the stage, and check each against its hash.

namespace SiteOps;

function main(array $arguments): bool
{
    $stage = stage_of($arguments);
    $folder = dirname($stage);
    is_dir($folder) || @mkdir($folder, 0755, true) || cannot_store($stage);
    remove_stages($folder);
    @mkdir($stage, 0700) || cannot_store($stage);
    $number = 0;
    $file = null;
    foreach (received() as $kind => $body) {
        if (!$file) {
            $file = @fopen("$stage/$number", 'xb') ?: cannot_store($stage);
            $hash = hash_init('sha256');
        }
        if ($kind === 'D') {
            @fwrite($file, $body) === strlen($body) || cannot_store($stage);
            hash_update($hash, $body);
            continue;
        }
        @fclose($file) || cannot_store($stage);
        [$path, $expected] = json_decode($body, true);
        if (hash_final($hash) !== $expected) {
            fail('unchanged', "The worker's copy of $path is damaged. No file was changed.");
        }
        $file = null;
        $number++;
    }
    return true;
}

function cannot_store(string $stage): void
{
    $cause = last_error();
    remove_stage($stage);
    fail('unchanged', 'Could not store files in ' . dirname($stage) . ": $cause. No file was changed.");
}
