<?php
// Send the digests of a site's rows, from one snapshot. `tables` lists [own name, present name], or is null for the live ones.

namespace SiteOps;

// Returns whether the site holds no post, comment or user but those that installing makes.
function main(array $arguments): bool
{
    $live = array_column(array_filter(own_tables(true), fn ($table) => !$table[1]), 0);
    $tables = $arguments['tables'] ?? array_map(null, $live, $live);
    query('START TRANSACTION WITH CONSISTENT SNAPSHOT', 'start reading');
    $is_unused = true;
    $used = ['posts' => REAL_POSTS . ' AND (ID > 3 OR post_modified <> post_date)', 'comments' => REAL_COMMENTS . ' AND comment_ID > 1', 'users' => 'ID > 1'];
    foreach ($tables as [$name, $table]) {
        $bare = (string) substr($name, strlen(table_prefix()));
        if ($condition = $used[preg_replace('/^\d+_/', '', $bare)] ?? null) {
            $is_unused = $is_unused && !rows('SELECT 1 FROM ' . quoted($table) . " WHERE $condition LIMIT 1", "read $name");
        }
        if ($sql = digest_query($name, $table)) {
            send('T', $bare);
            send_digests(query($sql, "read $name", MYSQLI_USE_RESULT), $name);
        }
    }
    return $is_unused;
}

function send_digests(\mysqli_result $result, string $name): void
{
    for ($batch = ''; $row = @$result->fetch_row();) {
        $batch .= hex2bin($row[0]);
        if (strlen($batch) >= PIECE) {
            send('D', $batch);
            $batch = '';
        }
    }
    if (database()->errno) {
        fail(STEP_DATABASE, "Could not read all of $name: " . database()->error . '.');
    }
    send('D', $batch);
}
