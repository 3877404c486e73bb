#!/bin/sh
# Usage: guard.sh MAINTENANCE_FLAG PACKAGE PHP OPTION...
# Runs the upgrader. However that ends, the package is removed and the maintenance flag is as it was found.
# shellcheck disable=SC2016

flag=$1
package=$2
php=$3
shift 2
theirs=
[ ! -f "$flag" ] || theirs=$("$php" -n -r '@readfile($argv[1]);' -- "$flag")

tidy() {
    "$php" -n -r '@unlink($argv[1]); @unlink($argv[2]);' -- "$flag" "$package"
    [ -z "$theirs" ] || printf '%s\n' "$theirs" >"$flag"
}

# When the connection is lost, all is killed five seconds after this signal. A copy under way may use three of them.
give_up() {
    trap '' TERM
    for _ in 1 2 3; do
        kill -0 "$upgrader" 2>/dev/null && "$php" -n -r 'sleep(1);'
    done
    kill -s KILL "$upgrader" 2>/dev/null
    wait "$upgrader"
    exit 143
}

trap tidy EXIT
trap give_up HUP INT TERM
exec 3<&0
(
    trap '' HUP INT TERM
    exec "$@" <&3 3<&-
) &
upgrader=$!
wait "$upgrader"
