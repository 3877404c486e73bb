<?php
// The folder in which uploads wait. It is on the site's own disk, so that putting them in place is a rename.
// Its name cannot be guessed, and its files are only numbered, so the web server will neither show nor run them.

namespace SiteOps;

const STAGE_PREFIX = '.siteops-transfer-';
// A stage with this file in it is needed to finish or undo a cutover.
const HELD = 'held';

function stage_of(array $arguments): string
{
    return decode_name($arguments['folder']) . '/' . STAGE_PREFIX . $arguments['stage'];
}

function remove_stages(string $folder): void
{
    foreach (@scandir($folder) ?: [] as $name) {
        if (strpos($name, STAGE_PREFIX) === 0 && !file_exists("$folder/$name/" . HELD)) {
            remove_stage("$folder/$name");
        }
    }
}

function remove_stage(string $stage): void
{
    if (is_link($stage) || !is_dir($stage)) {
        return;
    }
    foreach (array_diff(@scandir($stage) ?: [], ['.', '..']) as $name) {
        @unlink("$stage/$name");
    }
    @rmdir($stage);
}
