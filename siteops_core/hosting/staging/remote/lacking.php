<?php
// Count the rows of another site that this one lacks. With `later_counts`, a later version of a row stands for it.

namespace SiteOps;

function main(array $arguments): object
{
    $sources = content_sources(site_tables($arguments['tables']));
    $lacking = [];
    foreach ($arguments['recent'] as $name => $theirs) {
        $ours = [];
        if ($source = $sources[$name] ?? null) {
            $ids = implode(',', array_map('intval', array_column($theirs, 0)));
            $ours = array_column(rows("$source[rows] AND $source[id] IN ($ids)", 'compare the content'), null, 'id');
        }
        $lacking[$name] = 0;
        foreach ($theirs as [$id, $made, $changed, $label]) {
            $own = $ours[$id] ?? null;
            $is_same = $own && $own['changed'] === $changed && $own['label'] === $label;
            $is_later = $own && $arguments['later_counts'] && strcmp($own['changed'], $changed) > 0;
            $lacking[$name] += (int) !(($is_same || $is_later) && $own['made'] === $made);
        }
    }
    return (object) $lacking;
}
