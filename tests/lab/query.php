<?php
// Usage: php query.php SOCKET DATABASE < statements. Prints the last result's rows as JSON.

const BINARY_CHARSET = 63;
const STRING_TYPES = [MYSQLI_TYPE_BLOB, MYSQLI_TYPE_STRING, MYSQLI_TYPE_VAR_STRING, MYSQLI_TYPE_BIT, MYSQLI_TYPE_GEOMETRY,
    MYSQLI_TYPE_TINY_BLOB, MYSQLI_TYPE_MEDIUM_BLOB, MYSQLI_TYPE_LONG_BLOB];

mysqli_report(MYSQLI_REPORT_ERROR | MYSQLI_REPORT_STRICT);
$link = mysqli_init();
$link->options(MYSQLI_OPT_INT_AND_FLOAT_NATIVE, true);
$link->real_connect('localhost', 'root', '', $argv[2], 0, $argv[1]);
$link->set_charset('utf8mb4');
$link->multi_query(stream_get_contents(STDIN));

$rows = [];
do {
    $result = $link->store_result();
    if (!$result) {
        continue;
    }
    $rows = $result->fetch_all();
    foreach ($result->fetch_fields() as $column => $field) {
        if ($field->charsetnr !== BINARY_CHARSET || !in_array($field->type, STRING_TYPES, true)) {
            continue;
        }
        foreach ($rows as $number => $row) {
            if (is_string($row[$column])) {
                $rows[$number][$column] = ['base64' => base64_encode($row[$column])];
            }
        }
    }
} while ($link->more_results() && $link->next_result());

echo json_encode($rows, JSON_THROW_ON_ERROR);
