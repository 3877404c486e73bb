#!/bin/sh
# Usage: read.sh FILE FIRST_BYTE LENGTH. Bytes are counted from 1, and after unpacking.
[ -r "$1" ] || exit 1
case $1 in
*.gz) gzip -t <"$1" && gzip -dc <"$1" | tail -c "+$2" | head -c "$3" ;;
*) tail -c "+$2" <"$1" | head -c "$3" ;;
esac
