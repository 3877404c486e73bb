# shellcheck shell=sh
# Fetches the other versions that the tests run on, into a cache that all checkouts share. Nothing is installed.
# Each has a folder there, which tests/lab/stacks.py finds by its name. Delete a folder to fetch it afresh.
# shellcheck disable=SC2030,SC2031  # The functions that read $folder are called inside the subshell that sets it.

lab_cache=${XDG_CACHE_HOME:-$HOME/.cache}/siteops-lab

fetch_stacks() {
    from_conda mysql 'mysql-server>=9'
    from_conda openssh 'openssh>=10'
    from_conda restic 'restic>=0.18'
    from_conda seaweedfs 'seaweedfs>=4.18,<5'
    from_debian php-current trixie php-cli php-mysql php-zip php-xml php-mbstring php-curl
    from_debian php-old bullseye php-cli php-mysql php-json
    cached wordpress unpack_wordpress sid
}

# Usage: from_conda NAME PACKAGE... Its programs are then in $lab_cache/NAME/bin.
from_conda() {
    name=$1
    shift
    cached "$name" create_conda_environment "$@"
}

# Usage: from_debian NAME SUITE PACKAGE... Unpacks them, with all that they depend on, in $lab_cache/NAME.
from_debian() {
    name=$1
    shift
    cached "$name" unpack_with_dependencies "$@"
}

# Usage: cached NAME FUNCTION ARGUMENT... The function fills $folder. Where it cannot, the tests that need it say so.
cached() (
    name=$1 folder=$lab_cache/$1
    shift
    mkdir -p "$lab_cache"
    exec 9>"$folder.lock"
    flock 9
    [ "$*" != "$(cat "$folder/fetched" 2>/dev/null)" ] || exit 0
    say "Fetching $name into $folder"
    for _ in 1 2 3; do
        rm -rf "$folder" "$folder.apt"
        if "$@" >"$folder.log" 2>&1 </dev/null; then
            rm -rf "$folder.apt"
            echo "$*" >"$folder/fetched"
            exit 0
        fi
    done
    say "Carrying on without $name: $(tail -n 5 "$folder.log")"
)

create_conda_environment() {
    command -v micromamba >/dev/null || { echo "it comes from conda-forge, and micromamba is not on the PATH." && return 1; }
    micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@"
}

unpack_with_dependencies() {
    open_suite "$1" && shift && suite_apt apt-get install --yes --download-only --no-install-recommends "$@" && unpack
}

# Of what WordPress depends on, only the libraries that its links lead to are wanted, and no web server.
unpack_wordpress() {
    open_suite "$1" || return
    libraries=$(suite_apt apt-cache depends --important wordpress | sed -nE 's/^ *Depends: ((libjs-|libphp-|node-|php-getid3).*)/\1/p')
    # shellcheck disable=SC2086
    (cd "$folder.apt/archives" && suite_apt apt-get download wordpress $libraries) && unpack
}

# Points a private apt at another suite, wherever this machine gets its own Debian from.
open_suite() {
    archive=$(own_archive)
    [ "$archive" ] || { apt_get update && archive=$(own_archive); }
    [ "$archive" ] || { echo "this machine's apt has no Debian source, or needs apt-get update." && return 1; }
    mkdir -p "$folder.apt/lists/partial" "$folder.apt/archives/partial" "$folder.apt/none"
    : >"$folder.apt/status"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $archive $1 main" >"$folder.apt/sources.list"
    suite_apt apt-get update --error-on=any
}

own_archive() {
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Identifier: Packages' | head -n 1
}

suite_apt() {
    program=$1
    shift
    "$program" -q -o Dir::Etc::sourcelist="$folder.apt/sources.list" -o Dir::Etc::sourceparts="$folder.apt/none" \
        -o Dir::State::lists="$folder.apt/lists" -o Dir::State::status="$folder.apt/status" \
        -o Dir::State::extended_states="$folder.apt/extended_states" -o Dir::Cache="$folder.apt" \
        -o Acquire::Languages=none -o Acquire::Check-Valid-Until=false -o Acquire::Retries=3 "$@"
}

unpack() {
    for package in "$folder.apt"/archives/*.deb; do
        dpkg-deb --extract "$package" "$folder" || return
    done
}
