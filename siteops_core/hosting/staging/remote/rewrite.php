<?php
// Search and replace in a site's tables, and set options. It is one transaction that locks only the rows it looks at,
// so on InnoDB a live site loses no write of its own, and a failure changes nothing.

namespace SiteOps;

const DOES_NOT_FIT = [1062, 1406];

final class Rewriter
{
    public int $changed = 0;
    public array $left = [];
    private Replacer $replacer;

    public function __construct(Replacer $replacer)
    {
        $this->replacer = $replacer;
    }

    public function rewrite(string $name, string $table): void
    {
        $columns = rows("SHOW COLUMNS FROM $table", "read the columns of $name");
        $keys = array_filter($columns, fn ($column) => $column['Key'] === 'PRI');
        $stamps = array_filter($columns, fn ($column) => stripos($column['Extra'], 'on update') !== false);
        $unmoved = implode(array_map(fn ($column) => sprintf(', %1$s = %1$s', quoted($column['Field'])), $stamps));
        foreach ($columns as $column) {
            // Feed readers know a post by its guid, and would show every post anew.
            $is_guid = $column['Field'] === 'guid' && preg_match('/^(\d+_)?posts$/', $name);
            if (preg_match('/^\w*(char|text|blob|json)/i', $column['Type']) && !preg_match('/VIRTUAL|STORED|PERSISTENT/i', $column['Extra']) && !$is_guid) {
                $this->rewrite_column($name, $table, $column, array_values($keys), $unmoved);
            }
        }
    }

    // In a table without a key, the value itself says which rows are meant.
    private function rewrite_column(string $name, string $table, array $column, array $keys, string $unmoved): void
    {
        $field = quoted($column['Field']);
        $holds = fn ($needle) => "INSTR(CONVERT(CAST($field AS BINARY) USING latin1), CONVERT(" . literal($needle) . ' USING latin1))';
        $selected = $keys ? implode(', ', array_map(fn ($key) => quoted($key['Field']), $keys)) : "DISTINCT CAST($field AS BINARY)";
        $found = query("SELECT $selected FROM $table WHERE " . implode(' OR ', array_map($holds, $this->replacer->needles())), "search $name");
        while ($row = $found->fetch_row()) {
            if ($keys) {
                $where = implode(' AND ', array_map(fn ($key, $value) => quoted($key['Field']) . ' = ' . typed($key, $value), $keys, $row));
                $old = rows("SELECT $field AS value FROM $table WHERE $where FOR UPDATE", "read $name")[0]['value'] ?? '';
            } else {
                [$where, $old] = ["CAST($field AS BINARY) = " . literal($row[0]), $row[0]];
            }
            $new = stripos($column['Type'], 'blob') !== false && is_opaque($old) ? $old : $this->replacer->replace($old);
            if ($new === $old) {
                continue;
            }
            if (@database()->query("UPDATE $table SET $field = " . typed($column, $new) . "$unmoved WHERE $where")) {
                $this->changed += database()->affected_rows;
            } elseif (in_array(database()->errno, DOES_NOT_FIT, true)) {
                $this->left[table_prefix() . "$name.$column[Field]"] = true;
            } else {
                fail(STEP_DATABASE, "Could not change $name: " . database()->error . '.');
            }
        }
    }
}

function typed(array $column, string $value): string
{
    if (preg_match('/^(\w*int|decimal)\b/i', $column['Type'])) {
        return $value;
    }
    return preg_match('/^(date|time|year|json|uuid|inet)/i', $column['Type']) ? substr(literal($value), strlen('_binary')) : literal($value);
}

// A binary format has lengths and offsets of its own.
function is_opaque(string $value): bool
{
    return !preg_match('/^[aOsC]:\d+:/', $value) && preg_match('/[\x00-\x08\x0E-\x1F]/', $value);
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
            query("UPDATE $tables[$name] SET domain = " . literal($domain) . ', path = ' . literal($path) . " WHERE $key = $id", 'move the network');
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
    query('START TRANSACTION', 'start');
    if ($addresses && isset($tables['blogs'], $tables['site'])) {
        $addresses = [...$addresses, ...move_network($tables, ...$addresses[0])];
    }
    $rewriter = new Rewriter(new Replacer($addresses, $folders));
    // Every visit may write an option, so those rows are locked last.
    uksort($tables, fn ($one, $other) => ($one === 'options') - ($other === 'options'));
    foreach ($addresses || $folders ? $tables : [] as $name => $table) {
        $rewriter->rewrite((string) $name, $table);
    }
    foreach ($arguments['options'] as $name => $value) {
        store_option($tables, $name, $value);
    }
    query('COMMIT', 'save the changes');
    return ['changed' => $rewriter->changed, 'left' => array_keys($rewriter->left)];
}
