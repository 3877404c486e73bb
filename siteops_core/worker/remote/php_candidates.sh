#!/bin/sh
# Usage: each_php COMMAND. Calls it with each PHP on the server, the login's own first, until it succeeds.

each_php() {
    visit=$1 separators=$IFS
    command -v php >/dev/null && "$visit" php && return
    IFS=:
    for folder in $PATH; do
        set -- "$@" "$folder"/php[78].[0-9] "$folder"/php[78][0-9] "$folder"/php-cli
    done
    IFS=$separators
    shift
    # Where control panels keep the versions that they offer.
    for candidate in "$@" /opt/cpanel/ea-php*/root/usr/bin/php /opt/remi/php*/root/usr/bin/php /opt/alt/php*/usr/bin/php \
        /opt/plesk/php/*/bin/php /usr/local/lsws/lsphp*/bin/php /usr/local/php*/bin/php /RunCloud/Packages/php*/bin/php; do
        [ -x "$candidate" ] && "$visit" "$candidate" && return
    done
    return 1
}
