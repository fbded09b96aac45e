#!/bin/sh
# Starts the bundle, wherever it was unpacked.
here=$(dirname "$(readlink -f "$0")")
export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$here/libraries"
exec "$here/python/bin/python" -E -s "$here/app/main.py" "$@"
