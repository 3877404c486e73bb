#!/bin/sh
# Runs one script, and ends it and its children when the channel closes.
#
# Without a terminal, sshd tells a process nothing when its client goes, but writes to standard output start to
# fail. So a heartbeat is written there, as one of the records that ssh_protocol.py takes out again.
# shellcheck disable=SC2154  # $siteops_marker and $siteops_reader are set by the caller.

record() {
    printf '%s%s' "$siteops_marker" "$1" >&3
}

pause() {
    sleep 0.2 || sleep 1
} 3>&-

# Prints "pid parent group" for every process.
list_processes() {
    [ -r /proc/self/stat ] || exec ps -A -o pid= -o ppid= -o pgid=
    for file in /proc/[0-9]*/stat; do
        read -r line <"$file" || continue
        # shellcheck disable=SC2086
        set -- ${line##*) }
        # A newline in a process's name cuts its line short.
        case ${2:-x}${3:-x} in *[!0-9]*) continue ;; esac
        echo "${line%% *} $2 $3"
    done
}

# Adds our process group and all descendants to $family. Those outside the group are also added to $strays.
find_family() {
    processes=$(list_processes)
    before=
    while [ "$before" != "$family" ]; do
        before=$family
        # shellcheck disable=SC2086
        set -- $processes
        while [ $# -ge 3 ]; do
            case " $$ $watchdog $family " in
            *" $1 "*) ;;
            *" $2 "* | " $3 "*)
                family="$family $1"
                [ "$3" = $$ ] || strays="$strays $1"
                ;;
            esac
            shift 3
        done
    done
}

forget_the_dead() {
    living=
    for pid in $family; do
        state=
        read -r state <"/proc/$pid/stat"
        case ${state##*) } in
        Z*) ;;
        *) kill -0 "$pid" && living="$living $pid" ;;
        esac
    done
    family=$living
}

# shellcheck disable=SC2086
watch() {
    trap '' TERM PIPE
    while pause && record beat; do :; done
    watchdog=$(exec sh -c 'echo $PPID')
    family=' '
    strays=
    find_family
    kill -s TERM -- -$$ $strays
    patience=25
    if [ -z "$processes" ]; then
        # In a jail without /proc and ps, nobody can be seen to end.
        while [ $((patience -= 1)) -ge 0 ]; do pause; done
        kill -s KILL -- -$$
    fi
    while forget_the_dead && [ "$family" ] && [ $((patience -= 1)) -ge 0 ]; do pause; done
    family="$family "
    find_family
    kill -s KILL $family
}

# Input that was cut short must not look complete, so the script sees its end only while the client is still there.
relay_input() {
    trap '' PIPE
    cat
    record beat || sleep 10
}

# Output is swallowed once the client has gone. SIGPIPE would otherwise end a script before its traps had run.
relay_output() {
    trap '' TERM
    cat || cat >/dev/null
}

run_script() {
    trap : TERM
    set -- sh
    command -v bash >/dev/null && set -- bash --norc
    "$@" -c "$siteops_reader" 2>&1 >&5 3>&- 4>&- 5>&-
    status=$((1000 + $?))
    record "=${status#1}"
}

trap : TERM PIPE
exec 3>&1 4>&2 2>/dev/null
watch >/dev/null 4>&- &
{ relay_input | run_script | relay_output >&4; } 5>&1 | relay_output

trap '' TERM
record shut 3>&4
record shut && kill -s KILL $!
wait
