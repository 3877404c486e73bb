<?php
// Load tables beside the live ones, after clearing what an earlier load left. Returns their row counts.

namespace SiteOps;

const VALUE_CUT = 1265;
const VALUE_CHANGED = [1264, VALUE_CUT, 1366, 1406];

function main(array $arguments): array
{
    require_prefix($arguments['prefix']);
    take_turn();
    drop_tables_beside();
    $others = array_diff(array_column(all_tables(), 0), array_column(own_tables(false), 0));
    $enums = $notes = $kinds = [];
    foreach (received() as $body) {
        [$heading, $sql] = explode("\n", $body, 2);
        [$kind, $name, $beside] = json_decode($heading, true);
        if ($kind === 'table') {
            if (in_array($name, $others, true)) {
                fail('unchanged', "The table $name belongs to another WordPress in this database, so nothing was loaded.");
            }
            query('CREATE TABLE ' . quoted($beside) . ' ' . with_known_collations($sql, $notes), "create $name");
            preg_match_all('/`([^`]+)` enum\(/i', $sql, $found);
            $enums[$beside] = $found[1];
        } elseif ($kind === 'rows') {
            query('INSERT INTO ' . quoted($beside) . " $sql", "fill $name");
            refuse_changed_values($name, $enums[$beside]);
        } else {
            $kinds[$kind] = true;
        }
    }
    try_rights($kinds);
    $counts = [];
    foreach (array_keys($enums) as $beside) {
        $counts[$beside] = (int) rows('SELECT COUNT(*) AS n FROM ' . quoted($beside), 'count rows')[0]['n'];
    }
    $live = array_column(array_filter(own_tables(true), fn ($table) => !$table[1]), 0);
    return ['rows' => (object) $counts, 'notes' => array_keys($notes), 'live' => $live];
}

// MySQL and MariaDB each have collations that the other lacks. They order text, and do not change it.
function with_known_collations(string $sql, array &$notes): string
{
    static $known;
    $known ??= array_column(rows('SHOW COLLATION', 'list the collations'), 'Collation');
    $replace = function ($match) use ($known, &$notes) {
        [$whole, $lead, $name, $charset] = $match + ['', '', '', ''];
        if ($name === '' || in_array($name, $known, true) || @database()->query("SELECT _$charset'' COLLATE $name")) {
            return $whole;
        }
        $nearest = $charset . (preg_match('/_(bin|cs)$/', $name) ? '_bin' : '_unicode_520_ci');
        $notes["This server lacks the collation $name, so $nearest is used."] = true;
        return $lead . $nearest;
    };
    return preg_replace_callback('/\'(?:[^\'\\\\]++|\\\\.)*+\'|`[^`]*+`|(COLLATE[ =])((utf8(?:mb[34])?)_\w+)/s', $replace, $sql);
}

// The empty value that an enum takes for a wrong one is reported as cut, and yet arrives as it was.
function refuse_changed_values(string $table, array $enums): void
{
    foreach (database()->warning_count ? rows('SHOW WARNINGS', "fill $table") : [] as $warning) {
        $code = (int) $warning['Code'];
        $is_enum = $code === VALUE_CUT && array_filter($enums, fn ($column) => strpos($warning['Message'], "'$column'"));
        if (in_array($code, VALUE_CHANGED, true) && $warning['Level'] !== 'Note' && !$is_enum) {
            fail('unchanged', "This server would change a value in $table: $warning[Message]. The live tables are unchanged.");
        }
    }
}

// These can be made only after the swap, so find out now whether this user may.
function try_rights(array $kinds): void
{
    $name = quoted(beside_stem() . 'trial');
    $trials = [
        'view' => 'AS SELECT 1',
        'trigger' => 'BEFORE INSERT ON ' . quoted(beside_stem() . 'new0') . ' FOR EACH ROW SET @siteops = 1',
        'function' => '() RETURNS INT DETERMINISTIC RETURN 1',
        'procedure' => '() SET @siteops = 1',
        'event' => 'ON SCHEDULE EVERY 1 YEAR DISABLE DO SET @siteops = 1',
    ];
    foreach (array_intersect_key($trials, $kinds) as $kind => $definition) {
        @database()->query("DROP $kind IF EXISTS $name");
        query("CREATE $kind $name $definition", "create a $kind, which the dump needs");
        query("DROP $kind $name", "drop a $kind");
    }
}
