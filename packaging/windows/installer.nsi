; Installs for one user, without administrator rights. for_windows.py defines the names in capitals.

Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
SetCompressorDictSize 32

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\SelShift"
!define FILE_TYPE "SelShift.Analysis"
!define WINDOW "$INSTDIR\selshift-gui.exe"

Name "SelShift"
OutFile "${OUTPUT}"
BrandingText "SelShift ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\SelShift"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" "InstallLocation"

!ifdef SIGN
  !finalize '${SIGN} "%1"' = 0
  !uninstfinalize '${SIGN} "%1"' = 0
!endif

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "SelShift will be removed. Your analyses and settings will stay."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

; A running program cannot be opened for writing, and must not lose its files.
!macro WaitUntilClosed program
  ${DoWhile} ${FileExists} "$INSTDIR\${program}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${program}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
        "SelShift is running. Save your work, close it, and press Retry." /SD IDCANCEL IDCANCEL`
      Abort "SelShift is running, so nothing was changed."
    ${EndIf}
  ${Loop}
!macroend

; Only what was installed: users may keep their own files beside it.
!macro RemoveProgram
  !insertmacro WaitUntilClosed "selshift-gui.exe"
  !insertmacro WaitUntilClosed "selshift.exe"
  RMDir /r "$INSTDIR\${CONTENTS}"
  Delete "${WINDOW}"
  Delete "$INSTDIR\selshift.exe"
  Delete "$INSTDIR\uninstall.exe"
!macroend

!macro AnnounceFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File "${BUNDLE}\selshift-gui.exe" "${BUNDLE}\selshift.exe"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  SetOutPath "$INSTDIR\${CONTENTS}"
  File /r "${BUNDLE}\${CONTENTS}\*"

  SetOutPath "$DOCUMENTS" ; The shortcuts start there.
  CreateShortcut "$SMPROGRAMS\SelShift.lnk" "${WINDOW}"
  CreateShortcut "$SMPROGRAMS\SelShift Command Prompt.lnk" "$SYSDIR\cmd.exe" \
      '/k set "PATH=$INSTDIR;%PATH%"'

  WriteRegStr HKCU "Software\Classes\.selshift" "" "${FILE_TYPE}"
  WriteRegStr HKCU "Software\Classes\${FILE_TYPE}" "" "SelShift analysis"
  WriteRegStr HKCU "Software\Classes\${FILE_TYPE}\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "Software\Classes\${FILE_TYPE}\shell\open\command" "" '"${WINDOW}" "%1"'
  !insertmacro AnnounceFileTypes

  ${GetSize} "$INSTDIR\${CONTENTS}" "/S=0K" $0 $1 $2
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "EstimatedSize" $0
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoModify" 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoRepair" 1
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayName" "SelShift"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayIcon" "${WINDOW}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
SectionEnd

Section "Uninstall"
  !insertmacro RemoveProgram
  RMDir "$INSTDIR"
  RMDir /r "$LOCALAPPDATA\selshift\Cache" ; The compiled kernels.
  RMDir "$LOCALAPPDATA\selshift"
  Delete "$SMPROGRAMS\SelShift.lnk"
  Delete "$SMPROGRAMS\SelShift Command Prompt.lnk"
  DeleteRegKey HKCU "Software\Classes\.selshift"
  DeleteRegKey HKCU "Software\Classes\${FILE_TYPE}"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  !insertmacro AnnounceFileTypes
SectionEnd
