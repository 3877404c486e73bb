#!/bin/sh
# Usage: put.sh PATH MODE TRAILER. Standard input is the content and then TRAILER, which proves that all of it came.
set -eu

if [ -d "$1" ]; then
    echo 'It is a folder.' >&2
    exit 1
fi

partial=${1%/*}/.siteops-$3
# The watchdog's signal may come during the clean-up, and must not end that.
trap 'trap "" TERM; rm -f "$partial"' EXIT
trap 'trap "" TERM; rm -f "$partial"; exit 143' TERM
umask 077
cat >"$partial"

[ "$(tail -c ${#3} "$partial")" = "$3" ]
dd if=/dev/null of="$partial" bs=1 seek=$(($(wc -c <"$partial") - ${#3})) 2>/dev/null
chmod "$2" "$partial"
mv -f "$partial" "$1"
