#!/bin/sh
# Usage: guard.sh MAINTENANCE_FLAG PACKAGE COMMAND...
# Runs the upgrader. However that ends, the package is removed and the maintenance flag is as it was found.

flag=$1
package=$2
shift 2
theirs=$(cat "$flag" 2>/dev/null)

tidy() {
    rm -f -- "$flag" ${package:+"$package"}
    [ -z "$theirs" ] || printf '%s\n' "$theirs" >"$flag"
}

# When the connection is lost, all is killed five seconds after this signal. A copy under way may use three of them.
give_up() {
    trap '' TERM
    for _ in 1 2 3; do
        kill -0 "$upgrader" 2>/dev/null && sleep 1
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
