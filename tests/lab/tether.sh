#!/bin/sh
# Usage: tether.sh SIGNAL COMMAND...
# Becomes COMMAND. Its process group gets SIGNAL when standard input closes, as it does however the parent dies.
signal=$1
shift
exec 3<&0
(
    read -r _ <&3
    kill -s "$signal" 0
) &
exec "$@" </dev/null 3<&-
