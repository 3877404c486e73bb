<?php
// The newest content of a site that none of the given marks covers.

namespace SiteOps;

function main(array $arguments): object
{
    $recent = [];
    foreach (content_sources(site_tables(null)) as $name => $source) {
        $uncovered = ['TRUE'];
        foreach ($arguments['marks'] as $mark) {
            $uncovered[] = '(id > ' . (int) ($mark['last_ids'][$name] ?? 0) . " OR changed >= '" . gmdate('Y-m-d H:i:s', $mark['time']) . "')";
        }
        $sql = "SELECT * FROM ($source[rows]) AS content WHERE " . implode(' AND ', $uncovered) . ' ORDER BY changed DESC, id DESC';
        $recent[$name] = array_map('array_values', rows("$sql LIMIT " . (int) $arguments['limit'], 'look for new content'));
    }
    return (object) array_filter($recent);
}
