<?php
// Search and replace in a site's tables, and set options. It is one transaction that locks only the rows it looks at,
// so on InnoDB a live site loses no write of its own, and a failure changes nothing.

namespace SiteOps;

const DOES_NOT_FIT = [1062, 1366, 1406, 3140, 3988, 4025];
const MAY_PASS = [1053, 1205, 1213, 1317, 1927, 2006, 2013];

final class Rewriter
{
    public int $changed = 0;
    // By the place and the reason.
    public array $left = [];
    private Replacer $replacer;
    private array $addresses;

    public function __construct(array $addresses, array $folders)
    {
        $this->replacer = new Replacer($addresses, $folders);
        $this->addresses = $addresses;
    }

    // With a reason to `$spare` the table, it is only searched.
    public function rewrite(string $name, string $table, ?string $spare = null): void
    {
        $columns = rows("SHOW FULL COLUMNS FROM $table", "read the columns of $name");
        $keys = array_filter($columns, fn ($column) => $column['Key'] === 'PRI');
        $stamps = array_filter($columns, fn ($column) => stripos($column['Extra'], 'on update') !== false);
        $unmoved = implode(array_map(fn ($column) => sprintf(', %1$s = %1$s', quoted($column['Field'])), $stamps));
        foreach ($columns as $column) {
            $is_guid = $column['Field'] === 'guid' && preg_match('/^' . preg_quote(table_prefix(), '/') . '(\d+_)?posts$/', $name);
            if (preg_match('/^\w*(char|text|blob|json|varbinary)/i', $column['Type']) && !preg_match('/VIRTUAL|STORED|PERSISTENT/i', $column['Extra'])) {
                $reason = $spare ?? ($is_guid ? 'feed readers know a post by it' : null);
                $this->rewrite_column($name, $table, $column, array_values($keys), $unmoved, $reason);
            }
        }
    }

    // Lengths in serialized values count the bytes that WordPress reads, which need not be those that a column holds.
    // In a table without a key, the value itself says which rows are meant.
    private function rewrite_column(string $name, string $table, array $column, array $keys, string $unmoved, ?string $spare): void
    {
        [$field, $charset] = [quoted($column['Field']), strtok((string) $column['Collation'], '_')];
        $read = $charset ? "CONVERT($field USING " . site_charset() . ')' : $field;
        $is_whole = $charset ? "CAST(CONVERT($read USING $charset) AS BINARY) = CAST($field AS BINARY)" : 'TRUE';
        $holds = fn ($needle) => "INSTR(CONVERT(CAST($read AS BINARY) USING latin1), CONVERT(" . literal($needle) . ' USING latin1))';
        $selected = $keys ? implode(', ', array_map(fn ($key) => quoted($key['Field']), $keys)) : "DISTINCT CAST($field AS BINARY)";
        $found = query("SELECT $selected FROM $table WHERE " . implode(' OR ', array_map($holds, $this->replacer->needles())), "search $name");
        while ($row = $found->fetch_row()) {
            $conditions = array_map(fn ($key, $value) => quoted($key['Field']) . ' = ' . typed($key, $value), $keys, $keys ? $row : []);
            $where = $keys ? implode(' AND ', $conditions) : "CAST($field AS BINARY) = " . literal($row[0]);
            $sql = "SELECT CAST($read AS BINARY) AS value, $is_whole AS is_whole FROM $table WHERE $where LIMIT 1";
            $stored = locking_query($sql . ($spare ? '' : ' FOR UPDATE'), "read $name")->fetch_assoc() ?? ['value' => ''];
            $old = (string) $stored['value'];
            $new = $this->replacer->replace($old);
            $reason = $new === $old ? null : $spare ?? $this->objection($old, $new, !$charset, (bool) $stored['is_whole']);
            if ($new !== $old && !$reason) {
                $value = $charset ? 'CONVERT(' . literal($new) . ' USING ' . site_charset() . ')' : typed($column, $new);
                $reason = $this->update("UPDATE $table SET $field = $value$unmoved WHERE $where", $name);
            }
            if ($reason ??= names_old_host($new, $this->addresses) ? 'it is not written as the address of this site' : null) {
                $this->left["$name.$column[Field]: $reason"] = true;
            }
            if ($spare && $reason === $spare) {
                return;
            }
        }
    }

    private function objection(string $old, string $new, bool $is_binary, bool $is_whole): ?string
    {
        if ($is_binary && is_opaque($old)) {
            return 'it is in binary data';
        }
        if (!$is_whole) {
            return 'the value has characters that DB_CHARSET lacks';
        }
        return is_readable_by_php($old) && !is_readable_by_php($new) ? 'PHP could no longer read the value' : null;
    }

    private function update(string $sql, string $name): ?string
    {
        if (try_locking_query($sql)) {
            $this->changed += database()->affected_rows;
            return null;
        }
        if (in_array(database()->errno, DOES_NOT_FIT, true)) {
            return 'with the new address the value would be too long, or not unique';
        }
        fail(in_array(database()->errno, MAY_PASS, true) ? STEP_DATABASE : 'refused', "Could not change $name: " . database()->error . '.');
    }
}

function typed(array $column, string $value): string
{
    if (preg_match('/^(\w*int|decimal)\b/i', $column['Type'])) {
        return $value;
    }
    return preg_match('/^(date|time|year|json|uuid|inet)/i', $column['Type']) ? substr(literal($value), strlen('_binary')) : literal($value);
}

// A network keeps each site's domain and path apart, with no scheme. Returns the moves of its subdomains.
function move_network(array $tables, string $from, string $to): array
{
    $split = fn ($url) => explode('/', explode('://', "$url/", 2)[1], 2);
    [[$old_host, $old_path], [$new_host, $new_path]] = [$split($from), $split($to)];
    [$old_base, $new_base] = preg_replace('/^(www\.)?/', '.', [$old_host, $new_host], 1);
    $moves = [];
    foreach (['site' => 'id', 'blogs' => 'blog_id'] as $name => $key) {
        foreach (rows("SELECT $key AS id, domain, path FROM $tables[$name]", 'read the network') as ['id' => $id, 'domain' => $domain, 'path' => $path]) {
            if ($domain === $old_host && starts_with($path, "/$old_path")) {
                [$domain, $path] = [$new_host, "/$new_path" . substr($path, strlen("/$old_path"))];
            } elseif (substr($domain, -strlen($old_base)) === $old_base) {
                $moved = substr($domain, 0, -strlen($old_base)) . $new_base;
                $moves[] = ["http://$domain", parse_url($to, PHP_URL_SCHEME) . "://$moved"];
                $domain = $moved;
            }
            locking_query("UPDATE $tables[$name] SET domain = " . literal($domain) . ', path = ' . literal($path) . " WHERE $key = $id", 'move the network');
        }
    }
    return $moves;
}

function main(array $arguments): array
{
    $tables = site_tables($arguments['tables']);
    $addresses = $arguments['addresses'];
    $folders = array_map(fn ($pair) => array_map(__NAMESPACE__ . '\decode_name', $pair), $arguments['folders']);
    // Strict, so that a value which outgrows its column is refused and not cut.
    query("SET character_set_results = binary, sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES'", 'start');
    take_turn();
    query('START TRANSACTION', 'start');
    if ($addresses && isset($tables['blogs'], $tables['site'])) {
        $addresses = [...$addresses, ...move_network($tables, ...$addresses[0])];
    }
    $rewriter = new Rewriter($addresses, $folders);
    // Every visit may write an option, so those rows are locked last.
    uksort($tables, fn ($one, $other) => ($one === 'options') - ($other === 'options'));
    if ($addresses || $folders) {
        foreach (own_tables(false) as [$name, $is_view]) {
            if (!$is_view && !starts_with($name, table_prefix())) {
                $rewriter->rewrite($name, quoted($name), $arguments['tables'] === null ? null : 'the table is no part of a copy');
            }
        }
        foreach ($tables as $name => $table) {
            $rewriter->rewrite(table_prefix() . $name, $table);
        }
    }
    foreach (isset($tables['options']) ? $arguments['options'] : [] as $name => $value) {
        store_option($tables, $name, $value);
    }
    query('COMMIT', 'save the changes');
    return ['changed' => $rewriter->changed, 'left' => array_keys($rewriter->left)];
}
