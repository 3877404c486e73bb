<?php
// WordPress also puts the table prefix in the names of its roles option and of per-site user settings.

namespace SiteOps;

function main(array $arguments): bool
{
    $beside = array_column($arguments['tables'], 1, 0);
    [$old, $new] = [$arguments['from'], $arguments['prefix']];
    foreach ($beside as $name => $table) {
        if (preg_match('/^' . preg_quote($new, '/') . '(\d+_|)options$/', $name, $match)) {
            rename_key($table, 'option_name', "$old$match[1]user_roles", "$new$match[1]user_roles");
        }
    }
    if ($table = $beside["{$new}usermeta"] ?? null) {
        $keys = rows('SELECT DISTINCT BINARY meta_key AS name FROM ' . quoted($table), 'read the user settings');
        $keys = array_filter(array_column($keys, 'name'), fn ($key) => is_prefixed_key((string) $key, $old));
        // One new key may be another's old one, so the one in the way goes first.
        usort($keys, fn ($one, $other) => (strlen($other) - strlen($one)) * (strlen($new) - strlen($old)));
        foreach ($keys as $key) {
            rename_key($table, 'meta_key', $key, $new . substr($key, strlen($old)));
        }
    }
    return true;
}

// Plugins have keys of their own that begin with wp_, so under that prefix only WordPress's are certain.
function is_prefixed_key(string $key, string $prefix): bool
{
    $core = '/^(\d+_.*|capabilities|user_level|user-settings(-time)?|dashboard_quick_press_last_post_id|persisted_preferences|media_library_mode)$/';
    return starts_with($key, $prefix) && (!in_array($prefix, ['wp_', ''], true) || preg_match($core, substr($key, strlen($prefix))));
}

function rename_key(string $table, string $column, string $old, string $new): void
{
    [$old, $new] = array_map(fn ($key) => "'" . database()->real_escape_string($key) . "'", [$old, $new]);
    if ($column === 'option_name') {
        query('DELETE FROM ' . quoted($table) . " WHERE $column = $new AND $column <> $old", "rename $old");
    }
    query('UPDATE ' . quoted($table) . " SET $column = $new WHERE $column = $old", "rename $old");
}
