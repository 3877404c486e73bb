#!/bin/sh
# A jail may lack the two programs that supervise.sh runs. PHP then stands in, without an ini file, to start quickly.
# shellcheck disable=SC2016,SC2154  # $siteops_marker and $siteops_php are set by the caller.

adopt() {
    "$1" -n -r 'exit(0);' </dev/null >/dev/null 2>&1 && siteops_php=$1
}

if ! command -v sleep >/dev/null || ! command -v cat >/dev/null; then
    adopt "$siteops_php" || each_php adopt || {
        printf '%sbare' "$siteops_marker"
        exit 1
    }
    command -v sleep >/dev/null || sleep() {
        "$siteops_php" -n -r 'usleep((int) ($argv[1] * 1e6));' "$1"
    }
    command -v cat >/dev/null || cat() {
        "$siteops_php" -n -r 'while (($data = @fread(STDIN, 65536)) != "") @fwrite(STDOUT, $data) === strlen($data) or exit(1);'
    }
fi
