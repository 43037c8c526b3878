@echo off
rem The `toll-harness` command of the installed app. It sits in the app's resources\bin.
"%~dp0..\node\node.exe" "%~dp0..\app.asar.unpacked\bin\toll-harness.js" %*
exit /b %errorlevel%
