@echo off
rem The `toll-harness` command of the installed app. It sits in the app's resources\bin.
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\..\Toll Harness.exe" "%~dp0..\app.asar\bin\toll-harness.js" %*
exit /b %errorlevel%
