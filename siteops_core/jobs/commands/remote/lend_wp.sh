#!/bin/sh
# Usage: lend_wp.sh PHP CODE TOKEN <wp-cli.phar
# Runs CODE with a `wp` that is gone again however the run ends.
# shellcheck disable=SC2016,SC2317,SC2329

siteops_lent=${TMPDIR:-/tmp}/siteops-wp-$3
mkdir -m 700 "$siteops_lent" || exit 125
trap 'rm -rf "$siteops_lent"' EXIT
trap 'exit 143' HUP INT TERM
SITEOPS_WP_PHP=$1 SITEOPS_WP_PHAR=$siteops_lent/wp-cli.phar PATH=$PATH:$siteops_lent
export SITEOPS_WP_PHP SITEOPS_WP_PHAR PATH
cat >"$SITEOPS_WP_PHAR" || exit 125
printf '%s\n' '#!/bin/sh' 'exec "$SITEOPS_WP_PHP" "$SITEOPS_WP_PHAR" "$@"' >"$siteops_lent/wp"
chmod 700 "$siteops_lent/wp"

# The file serves xargs and scripts. The function also works where the temporary folder may hold no programs.
wp() { "$SITEOPS_WP_PHP" "$SITEOPS_WP_PHAR" "$@"; }

siteops_code=$2
set --
(eval "$siteops_code")
