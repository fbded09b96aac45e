; What the Start menu and a double-click start: it gives the program its own name and icon.
Target amd64-unicode
!include FileFunc.nsh

Name "Cluster Studio"
OutFile "${PROGRAM}/Cluster Studio.exe"
Icon "${PROGRAM}/icon.ico"
RequestExecutionLevel user
SilentInstall silent
VIProductVersion "${VERSION}.0"
VIAddVersionKey FileDescription "Cluster Studio"
VIAddVersionKey FileVersion "${VERSION}"

Section
    ${GetParameters} $0
    Exec '"$EXEDIR\python\pythonw.exe" -E -s "$EXEDIR\app\main.py" $0'
SectionEnd
