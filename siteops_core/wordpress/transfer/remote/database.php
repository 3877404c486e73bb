<?php
// A connection to the site's database, with the settings that keep values exact. The password never leaves the site.

namespace SiteOps;

function database(): \mysqli
{
    static $database;
    return $database ??= connect_to_database();
}

function connect_to_database(): \mysqli
{
    table_prefix();
    if (!function_exists('mysqli_init')) {
        fail(STEP_PHP, 'The php command lacks the mysqli extension. Ask the host to enable it.');
    }
    mysqli_report(MYSQLI_REPORT_OFF);
    [$host, $port, $socket] = parse_database_host(setting('DB_HOST', 'localhost'));
    $database = mysqli_init();
    $login = [setting('DB_USER'), setting('DB_PASSWORD'), setting('DB_NAME')];
    if (!@$database->real_connect($host, $login[0], $login[1], $login[2], $port, $socket, setting('MYSQL_CLIENT_FLAGS', 0))) {
        fail(STEP_DATABASE, "Could not connect: $database->connect_error.");
    }
    $exact = "SET time_zone = '+00:00', foreign_key_checks = 0, sql_quote_show_create = 1,"
        . " sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES'";
    if (!$database->set_charset('utf8mb4') || !$database->query($exact)) {
        fail(STEP_DATABASE, "The server refused the session's settings: $database->error.");
    }
    // No server knows all of these.
    foreach (['net_write_timeout = 3600', 'wait_timeout = 28800', 'max_statement_time = 0', 'max_execution_time = 0'] as $patience) {
        $database->query("SET SESSION $patience");
    }
    return $database;
}

// host, host:port, host:/socket, :/socket, [::1]:port and ::1, as WordPress takes them.
function parse_database_host(string $text): array
{
    [$address, $socket] = array_pad(explode(':/', $text, 2), 2, null);
    $is_ipv6 = substr_count($address, ':') > 1;
    preg_match($is_ipv6 ? '/^\[?([0-9a-f:]+)(?:\]:(\d+))?/i' : '~^([^:/]*)(?::(\d+))?~', $address, $match);
    $host = $is_ipv6 && extension_loaded('mysqlnd') ? "[$match[1]]" : $match[1];
    return [$host ?: 'localhost', (int) ($match[2] ?? 0), $socket === null ? null : "/$socket"];
}

function query(string $sql, string $purpose, int $mode = MYSQLI_STORE_RESULT)
{
    return @database()->query($sql, $mode) ?: fail(STEP_DATABASE, "Could not $purpose: " . database()->error . '.');
}

function rows(string $sql, string $purpose): array
{
    $result = query($sql, $purpose);
    for ($rows = []; $row = $result->fetch_assoc();) {
        $rows[] = $row;
    }
    return $rows;
}

function quoted(string $name): string
{
    return '`' . str_replace('`', '``', $name) . '`';
}

function starts_with(string $text, string $start): bool
{
    return strncmp($text, $start, strlen($start)) === 0;
}

// As [name, whether it is a view].
function all_tables(): array
{
    $rows = array_map('array_values', rows('SHOW FULL TABLES', 'list the tables'));
    return array_map(fn ($row) => [$row[0], $row[1] === 'VIEW'], $rows);
}

// Without those of another WordPress in this database, whose prefix may well begin with ours.
function own_tables(bool $prefixed_only): array
{
    $tables = all_tables();
    $names = array_flip(array_column($tables, 0));
    $prefixes = [table_prefix()];
    foreach (preg_grep('/postmeta$/', array_column($tables, 0)) as $name) {
        $prefix = substr($name, 0, -strlen('postmeta'));
        $is_subsite = preg_match('/^' . preg_quote(table_prefix(), '/') . '\d+_$/', $prefix) && !isset($names["{$prefix}users"]);
        if (isset($names["{$prefix}options"], $names["{$prefix}posts"]) && !$is_subsite) {
            $prefixes[] = $prefix;
        }
    }
    usort($prefixes, fn ($one, $other) => strlen($other) - strlen($one));
    return array_values(array_filter($tables, function ($table) use ($prefixes, $prefixed_only) {
        $owner = current(array_filter($prefixes, fn ($prefix) => starts_with($table[0], $prefix)));
        $is_beside = preg_match('/^siteops_[0-9a-f]{8}_(new|old)\d+$/', $table[0]);
        return !$is_beside && ($owner === false ? !$prefixed_only : $owner === table_prefix());
    }));
}

// How the names begin of the tables that stand beside this site's during a load.
function beside_stem(): string
{
    return 'siteops_' . substr(hash('sha256', table_prefix()), 0, 8) . '_';
}

function drop_tables_beside(): void
{
    foreach (all_tables() as [$name]) {
        if (starts_with($name, beside_stem())) {
            query('DROP TABLE ' . quoted($name), "drop $name");
        }
    }
}

function require_prefix(string $expected): void
{
    if (table_prefix() !== $expected) {
        fail('unchanged', "The site's table prefix is " . table_prefix() . ", not $expected. The live tables are unchanged.");
    }
}
