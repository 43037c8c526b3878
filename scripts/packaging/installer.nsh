!include WinMessages.nsh

!macro editPath FLAGS
  nsExec::Exec '"$SYSDIR\WindowsPowerShell\v1.0\powershell.exe" -NoProfile -NonInteractive -ExecutionPolicy Bypass -File "$INSTDIR\resources\edit-path.ps1" ${FLAGS}'
  Pop $0
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=5000
!macroend

!macro customInstall
  !insertmacro editPath ""
  ; An upgrade ends every program in the app's folder, and a task would wait for the next login.
  nsExec::Exec `"$SYSDIR\WindowsPowerShell\v1.0\powershell.exe" -NoProfile -NonInteractive -Command "Get-ScheduledTask toll-harness-* | Start-ScheduledTask"`
  Pop $0
!macroend

!macro customUnInstall
  !insertmacro editPath "-Remove"
!macroend
