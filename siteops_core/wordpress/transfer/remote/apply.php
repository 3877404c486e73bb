<?php
// Put the staged files of one folder in place, or none of them.

namespace SiteOps;

function main(array $arguments): bool
{
    $batches = iterator_to_array(received(), false);
    $applier = new Applier(stage_of($arguments));
    try {
        foreach ($batches as $batch) {
            $applier->apply(json_decode($batch, true));
        }
    } catch (\RuntimeException $error) {
        $cause = $error->getMessage();
        $applier->take_back() ? fail('unchanged', "$cause No file was changed.") : fail('partly_changed', "$cause Some files were changed.");
    }
    remove_stage(stage_of($arguments));
    return true;
}
