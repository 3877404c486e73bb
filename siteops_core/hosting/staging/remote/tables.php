<?php
// A site's tables by their names without the prefix: the live ones, or those that wait to replace them.

namespace SiteOps;

// $staged lists [final name, present name].
function site_tables(?array $staged): array
{
    $live = fn () => array_map(fn ($table) => [$table[0], $table[0]], array_filter(own_tables(true), fn ($table) => !$table[1]));
    $tables = [];
    foreach ($staged ?? $live() as [$name, $present]) {
        if (starts_with($name, table_prefix())) {
            $tables[substr($name, strlen(table_prefix()))] = quoted($present);
        }
    }
    return $tables;
}

function stored_option(array $tables, string $name): ?string
{
    $sql = fn () => "SELECT option_value FROM $tables[options] WHERE option_name = " . literal($name);
    return isset($tables['options']) ? rows($sql(), "read the option $name")[0]['option_value'] ?? null : null;
}

function store_option(array $tables, string $name, string $value): void
{
    $insert = "INSERT INTO $tables[options] (option_name, option_value, autoload) VALUES (" . literal($name) . ', ' . literal($value) . ", 'no')";
    locking_query("$insert ON DUPLICATE KEY UPDATE option_value = " . literal($value), "set the option $name");
}

// A table that is not InnoDB cannot be rolled back anyway, so where the server insists, what came before is committed.
function try_locking_query(string $sql)
{
    $result = @database()->query($sql);
    return !$result && database()->errno === MIXES_ENGINES && @database()->query('COMMIT AND CHAIN') ? @database()->query($sql) : $result;
}

function locking_query(string $sql, string $purpose)
{
    return try_locking_query($sql) ?: fail(STEP_DATABASE, "Could not $purpose: " . database()->error . '.');
}
