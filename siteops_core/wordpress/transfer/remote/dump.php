<?php
// Stream the database from one snapshot. InnoDB tables are not locked; any other is read in one statement.

namespace SiteOps;

const ESCAPES = ["\\" => "\\\\", "'" => "\\'", "\0" => "\\0", "\n" => "\\n", "\r" => "\\r", "\x1a" => "\\Z"];

// With `instead`, it reads only those tables, each under the name that it is listed with.
function main(array $arguments): array
{
    query('SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ', 'start reading');
    query('START TRANSACTION WITH CONSISTENT SNAPSHOT', 'start reading');
    $counts = $views = [];
    $tables = $arguments['instead'];
    foreach ($tables ? [] : own_tables($arguments['prefixed_only']) as [$name, $is_view]) {
        $is_view ? $views[] = $name : $tables[] = [$name, $name];
    }
    foreach ($tables as [$name, $table]) {
        $create = definition('TABLE', $table, 'Create Table');
        send_statement('table', $name, substr($create, strlen('CREATE TABLE ' . quoted($table) . ' ')));
        $counts[$name] = send_rows($name, $table);
    }
    $arguments['instead'] || send_programs($counts, $views, $arguments['prefixed_only']);
    $others = $arguments['prefixed_only'] ? [...array_column(all_tables(), 0), ...routine_names()] : [];
    return [
        'table_prefix' => table_prefix(),
        'server' => database()->server_info,
        'rows' => (object) $counts,
        'charset' => site_charset(),
        'left_out' => array_values(array_diff($others, array_keys($counts), $views)),
    ];
}

function send_statement(string $kind, string $name, string $sql): void
{
    send('S', json_encode([$kind, $name]) . "\n$sql");
}

function send_rows(string $name, string $table): int
{
    $names = $selected = $openings = [];
    foreach (rows('SHOW COLUMNS FROM ' . quoted($table), "read the columns of $table") as $column) {
        if (!preg_match('/(VIRTUAL|STORED|PERSISTENT)/i', $column['Extra'])) {
            $names[] = quoted($column['Field']);
            [$selected[], $openings[]] = how_to_read(quoted($column['Field']), $column['Type']);
        }
    }
    $lead = '(' . implode(',', $names) . ') VALUES ';
    query('SET character_set_results = binary', "read $table");
    $result = query('SELECT ' . implode(',', $selected) . ' FROM ' . quoted($table), "read $table", MYSQLI_USE_RESULT);
    $batch = '';
    for ($count = 0; $row = @$result->fetch_row(); $count++) {
        foreach ($row as $index => $value) {
            if ($value === null) {
                $row[$index] = 'NULL';
            } elseif ($openings[$index] !== '') {
                $row[$index] = $openings[$index] . strtr($value, ESCAPES) . "'";
            }
        }
        $tuple = '(' . implode(',', $row) . ')';
        $batch .= ($batch === '' ? $lead : ',') . $tuple;
        // The rows themselves decide where a statement ends, so one changed row leaves the rest of the dump the same.
        if (strlen($batch) > 3 * PIECE || (crc32($tuple) & (PIECE - 1)) < strlen($tuple)) {
            send_statement('rows', $name, $batch);
            $batch = '';
        }
    }
    // A lost connection looks like the last row.
    if (database()->errno) {
        fail(STEP_DATABASE, "Could not read all of $table: " . database()->error . '.');
    }
    $result->free();
    query('SET character_set_results = utf8mb4', "read $table");
    if ($batch !== '') {
        send_statement('rows', $name, $batch);
    }
    return $count;
}

// What to select, and what opens the literal. A float prints only six digits unless it is widened.
function how_to_read(string $column, string $type): array
{
    if (preg_match('/^(float|bit)\b/i', $type, $match)) {
        return [strtolower($match[1]) === 'bit' ? "$column + 0" : "$column + 0e0", ''];
    }
    if (preg_match('/^((tiny|small|medium|big)?int|decimal|double)\b/i', $type)) {
        return [$column, ''];
    }
    return [$column, preg_match('/^(date|time|year|json|uuid|inet)/i', $type) ? "'" : "_binary'"];
}

function send_programs(array $tables, array $views, bool $prefixed_only): void
{
    $routines = 'SELECT ROUTINE_TYPE AS kind, ROUTINE_NAME AS name FROM information_schema.ROUTINES'
        . " WHERE ROUTINE_SCHEMA = DATABASE() AND ROUTINE_TYPE IN ('FUNCTION', 'PROCEDURE')";
    foreach ($prefixed_only ? [] : rows($routines, 'list the routines') as ['kind' => $kind, 'name' => $name]) {
        send_program($kind, $name, 'Create ' . ucfirst(strtolower($kind)));
    }
    foreach ($views as $name) {
        send_program('VIEW', $name, 'Create View');
    }
    foreach (rows('SHOW TRIGGERS', 'list the triggers') as $trigger) {
        if (isset($tables[$trigger['Table']])) {
            send_program('TRIGGER', $trigger['Trigger'], 'SQL Original Statement');
        }
    }
    // Hosts often deny this, and then the site has no events.
    foreach (($prefixed_only ? [] : @database()->query('SHOW EVENTS')) ?: [] as $event) {
        send_program('EVENT', $event['Name'], 'Create Event');
    }
}

// One that this user may not read is not the site's own.
function send_program(string $kind, string $name, string $column): void
{
    $sql = without_definer(definition($kind, $name, $column));
    if ($sql !== '') {
        send_statement(strtolower($kind), $name, $sql);
    }
}
