; The installer: for one user, with no administrator. It owns only the folder "program" inside $INSTDIR.
Target amd64-unicode
!include LogicLib.nsh
!include MUI2.nsh

!define NAME "Cluster Studio"
!define EXE "$INSTDIR\program\${NAME}.exe"
!define CLASSES "Software\Classes"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\ClusterStudio"

Name "${NAME}"
OutFile "${INSTALLER}"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${LISTING}" InstallLocation
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor lzma
VIProductVersion "${VERSION}.0"
VIAddVersionKey FileDescription "${NAME} setup"
VIAddVersionKey FileVersion "${VERSION}"

!define MUI_ICON "${PROGRAM}/icon.ico"
!define MUI_UNICON "${PROGRAM}/icon.ico"
!define MUI_WELCOMEPAGE_TEXT "This installs ${NAME} ${VERSION} for you alone. It needs no administrator and no network."
!define MUI_FINISHPAGE_RUN "${EXE}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro ForEachTable ACTION
    !insertmacro ${ACTION} csv
    !insertmacro ${ACTION} tsv
    !insertmacro ${ACTION} tab
    !insertmacro ${ACTION} txt
    !insertmacro ${ACTION} xlsx
    !insertmacro ${ACTION} xls
    !insertmacro ${ACTION} ods
    !insertmacro ${ACTION} parquet
    !insertmacro ${ACTION} arff
    !insertmacro ${ACTION} sav
    !insertmacro ${ACTION} dta
    !insertmacro ${ACTION} sas7bdat
!macroend

; "Open with" only: the program that a double-click opens stays as it is.
!macro Offer SUFFIX
    WriteRegStr HKCU "${CLASSES}\.${SUFFIX}\OpenWithProgids" "ClusterStudio.Table" ""
!macroend

!macro Withdraw SUFFIX
    DeleteRegValue HKCU "${CLASSES}\.${SUFFIX}\OpenWithProgids" "ClusterStudio.Table"
!macroend

!macro FileType KIND TITLE
    WriteRegStr HKCU "${CLASSES}\ClusterStudio.${KIND}" "" "${TITLE}"
    WriteRegStr HKCU "${CLASSES}\ClusterStudio.${KIND}\DefaultIcon" "" '"${EXE}",0'
    WriteRegStr HKCU "${CLASSES}\ClusterStudio.${KIND}\shell\open\command" "" '"${EXE}" "%1"'
!macroend

; Windows lets nobody write to a library that is in use, which tells whether the program is open.
!macro RemoveProgram
    ${DoWhile} ${FileExists} "$INSTDIR\program\python\python312.dll"
        ClearErrors
        FileOpen $0 "$INSTDIR\program\python\python312.dll" a
        ${IfNot} ${Errors}
            FileClose $0
            RMDir /r "$INSTDIR\program"
            ${Break}
        ${EndIf}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL "Close ${NAME} first." /SD IDCANCEL IDCANCEL`
            Abort
        ${EndIf}
    ${Loop}
!macroend

!macro TellExplorer
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
    !insertmacro RemoveProgram
    SetOutPath "$INSTDIR\program"
    File /r "${PROGRAM}/*"
    FileOpen $0 "$INSTDIR\cluster-studio.cmd" w
    FileWrite $0 '@"%~dp0program\python\python.exe" -E -s "%~dp0program\app\main.py" %*$\r$\n'
    FileClose $0
    WriteUninstaller "$INSTDIR\Uninstall.exe"

    SetOutPath "$DOCUMENTS" ; where the shortcut starts, so that no work is saved among the program's files
    CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "${EXE}"
    !insertmacro FileType Project "${NAME} project"
    !insertmacro FileType Table "Table"
    WriteRegStr HKCU "${CLASSES}\.cstudio" "" "ClusterStudio.Project"
    !insertmacro ForEachTable Offer
    !insertmacro TellExplorer

    WriteRegStr HKCU "${LISTING}" DisplayName "${NAME}"
    WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTING}" DisplayIcon "${EXE}"
    WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\Uninstall.exe"'
    WriteRegDWORD HKCU "${LISTING}" NoModify 1
    WriteRegDWORD HKCU "${LISTING}" NoRepair 1
SectionEnd

; Preferences and any recovery copy stay, as does whatever the user put beside the program.
Section Uninstall
    !insertmacro RemoveProgram
    Delete "$INSTDIR\cluster-studio.cmd"
    Delete "$INSTDIR\Uninstall.exe"
    RMDir "$INSTDIR"
    RMDir /r "$LOCALAPPDATA\cluster-studio\Cache"
    Delete "$SMPROGRAMS\${NAME}.lnk"
    !insertmacro ForEachTable Withdraw
    DeleteRegKey HKCU "${CLASSES}\.cstudio"
    DeleteRegKey HKCU "${CLASSES}\ClusterStudio.Project"
    DeleteRegKey HKCU "${CLASSES}\ClusterStudio.Table"
    DeleteRegKey HKCU "${LISTING}"
    !insertmacro TellExplorer
SectionEnd
