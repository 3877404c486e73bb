<?php
// WordPress reads its text converted to DB_CHARSET. When that is another than where the waiting tables come from,
// change them so that it reads the very same bytes. Returns the site's character set.

namespace SiteOps;

function main(array $arguments): string
{
    [$from, $to] = [$arguments['from'], site_charset()];
    foreach ($from === $to ? [] : $arguments['tables'] as [$name, $table]) {
        $columns = rows('SHOW FULL COLUMNS FROM ' . quoted($table), "read the columns of $name");
        $stamps = array_filter($columns, fn ($column) => stripos($column['Extra'], 'on update') !== false);
        $changes = array_map(fn ($column) => sprintf('%1$s = %1$s', quoted($column['Field'])), $stamps);
        $narrow = $affected = [];
        foreach ($columns as $column) {
            if (!$column['Collation'] || preg_match('/VIRTUAL|STORED|PERSISTENT/i', $column['Extra'])) {
                continue;
            }
            $field = quoted($column['Field']);
            $read = "CAST(CONVERT($field USING $from) AS BINARY)";
            $is_beyond_ascii = "LENGTH(CONVERT($field USING utf8mb4)) <> CHAR_LENGTH($field)";
            $is_whole = "CAST(CONVERT(CONVERT($field USING $from) USING utf8mb4) AS BINARY) = CAST(CONVERT($field USING utf8mb4) AS BINARY)";
            $is_valid = "CAST(CONVERT($read USING $to) AS BINARY) <=> $read";
            if (rows('SELECT 1 FROM ' . quoted($table) . " WHERE $is_beyond_ascii AND NOT ($is_whole AND $is_valid) LIMIT 1", "read $name")) {
                fail('unchanged', "$name.$column[Field] holds text that WordPress reads as $from, and could not read the same as $to. Set DB_CHARSET to $from in the target's wp-config.php.");
            }
            if (!in_array(strtok($column['Collation'], '_'), [$to, 'utf8mb4', 'ascii'], true)) {
                $narrow[$field] = substr($column['Collation'], -4) === '_bin' ? 'utf8mb4_bin' : 'utf8mb4_unicode_520_ci';
            }
            $changes[] = "$field = CONVERT($read USING $to)";
            $affected[] = $is_beyond_ascii;
        }
        // Strict, so that a value which does not fit is refused and not cut.
        query("SET sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES'", 'start');
        $narrow && widen($name, $table, $narrow);
        $affected && query('UPDATE ' . quoted($table) . ' SET ' . implode(', ', $changes) . ' WHERE ' . implode(' OR ', $affected), "convert $name from $from to $to");
    }
    return $to;
}

function widen(string $name, string $table, array $collations): void
{
    $line = '/^  (`(?:[^`]|``)+`) (\w+(?:\((?:\'(?:[^\']|\'\')*\'|[^\')])*\))?)(?: CHARACTER SET \w+)?(?: COLLATE \w+)?(.*?),?$/m';
    preg_match_all($line, definition('TABLE', $table, 'Create Table'), $columns, PREG_SET_ORDER);
    $changes = [];
    foreach ($columns as [, $field, $type, $rest]) {
        if (isset($collations[$field])) {
            $changes[] = "MODIFY $field $type CHARACTER SET utf8mb4 COLLATE $collations[$field]$rest";
        }
    }
    query('ALTER TABLE ' . quoted($table) . ' ' . implode(', ', $changes), "convert $name to utf8mb4");
}
