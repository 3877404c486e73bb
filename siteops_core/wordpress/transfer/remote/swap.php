<?php
// Swap the loaded tables for the live ones in one statement, then make what could not stand beside them.

namespace SiteOps;

function main(array $arguments): bool
{
    $afterwards = iterator_to_array(received(), false);
    require_prefix($arguments['prefix']);
    $arriving = array_column($arguments['tables'], 0);
    $prefixed = array_column(own_tables(true), 0);
    $renames = [];
    foreach (own_tables(false) as $number => [$name, $is_view]) {
        if (!$is_view && in_array($name, [...$arriving, ...$prefixed], true)) {
            $renames[] = quoted($name) . ' TO ' . quoted(beside_stem() . "old$number");
        }
    }
    foreach ($arguments['tables'] as [$name, $beside]) {
        $renames[] = quoted($beside) . ' TO ' . quoted($name);
    }
    // While the rename waits for a long transaction, the site's visitors wait behind it.
    query('SET SESSION lock_wait_timeout = 60', 'swap the tables');
    if (!@database()->query('RENAME TABLE ' . implode(', ', $renames))) {
        fail('unchanged', 'Could not swap the tables: ' . database()->error . '. The live tables are unchanged.');
    }
    drop_tables_beside();
    // One view may need another, so go round for as long as that helps.
    do {
        $before = count($afterwards);
        $errors = array_filter(array_map(__NAMESPACE__ . '\make', $afterwards));
        $afterwards = array_intersect_key($afterwards, $errors);
    } while ($errors && count($errors) < $before);
    return !$errors || fail('partly_changed', 'The tables were replaced, but ' . implode('; ', $errors) . '.');
}

function make(string $body): ?string
{
    [$heading, $sql] = explode("\n", $body, 2);
    [$kind, $name] = json_decode($heading, true);
    if ($kind === 'constraint') {
        $sql = 'ALTER TABLE ' . quoted($name) . " ADD $sql";
    } else {
        @database()->query("DROP $kind IF EXISTS " . quoted($name));
    }
    return @database()->query($sql) ? null : "the $kind of $name could not be made: " . database()->error;
}
