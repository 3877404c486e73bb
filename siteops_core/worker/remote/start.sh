#!/bin/sh
# Usage: start.sh MARKER HOME SCRIPT [NAME=VALUE]... -- [ARGUMENT]...
# Prepares this shell, and leaves the script in $siteops_script for the caller to evaluate.
# shellcheck disable=SC2034

siteops_script=$3
case $2 in
/*) cd "$2" ;;
*) cd "$HOME/$2" ;;
esac 2>/dev/null || {
    printf '%shome' "$1"
    exit 1
}
printf '%sopen' "$1" >&2
printf '%sopen' "$1"
shift 3

while [ "$1" != -- ]; do
    export "${1?}"
    shift
done
shift

unset siteops_line siteops_newline
