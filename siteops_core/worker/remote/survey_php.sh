#!/bin/sh
# Prints a line about each PHP, and stops at once if the login's own is fit for WordPress.

# shellcheck disable=SC2016
describe() {
    "$1" -r '
        $mysqli = function_exists("mysqli_init");
        PHP_VERSION_ID >= 70400 && function_exists("json_encode") or exit(1);
        echo "\nphp ", (int) $mysqli, " ", PHP_VERSION_ID, " $argv[1]\n";
        exit($mysqli ? 0 : 1);
    ' -- "$1" </dev/null 2>/dev/null && [ "$1" = php ]
}

each_php describe
