#!/bin/sh
# Adds the bundle to this user's menu, and to "Open with" for tables. Run it again after moving the folder.
set -eu
here=$(dirname "$(readlink -f "$0")")
entries=${XDG_DATA_HOME:-$HOME/.local/share}/applications
command=$(printf '%s' "$here/cluster-studio" | sed 's/\\/\\\\\\\\/g; s/["`$]/\\\\&/g; s/%/%%/g')
mkdir -p "$entries"
cat >"$entries/cluster-studio.desktop" <<ENTRY
[Desktop Entry]
Type=Application
Name=Cluster Studio
Comment=Cluster analysis without programming
Exec="$command" %f
Icon=$here/app/resources/icons/application.svg
Categories=Science;DataVisualization;Education;
MimeType=text/csv;text/tab-separated-values;application/vnd.openxmlformats-officedocument.spreadsheetml.sheet;
ENTRY
echo "Cluster Studio is in the menu. To take it out, delete $entries/cluster-studio.desktop."
