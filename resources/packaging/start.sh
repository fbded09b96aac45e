#!/bin/sh
# Installs all that is missing, then opens Cluster Studio, or runs the command given in its environment.
set -eu
home=$(cd "$(dirname "$0")/../.." && pwd)

if command -v apt-get >/dev/null; then
    install() {
        [ $# = 0 ] && return
        echo "Installing system packages: $*"
        sudo=$([ "$(id -u)" = 0 ] || echo sudo)
        $sudo apt-get update -qq
        $sudo env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -y -qq --no-install-recommends "$@" >/dev/null
    }
    python3 -c 'import ensurepip' 2>/dev/null || install python3-venv ca-certificates
    # shellcheck disable=SC2046
    install $(cd "$home" && python3 -B -m gui.system.libraries)
fi

if [ ! -x "$home/.tools/bin/uv" ]; then
    python3 -m venv "$home/.tools"
    "$home/.tools/bin/pip" install -q uv
fi
[ $# = 0 ] && set -- cluster-studio
exec "$home/.tools/bin/uv" run --project "$home" "$@"
