# Adds the folder of the `toll-harness` command to the user's PATH, or removes it.
# The installer can't do this itself: its strings are too short for a long PATH.
param([switch]$Remove)
$ErrorActionPreference = 'Stop'

$folder = Join-Path $PSScriptRoot 'bin'
$key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
# Read unexpanded, so that entries such as %USERPROFILE%\bin stay as they were written.
$path = $key.GetValue('Path', '', 'DoNotExpandEnvironmentNames')
$entries = @($path -split ';' | Where-Object { $_ -and $_ -ne $folder })
if (-not $Remove) { $entries += $folder }
$key.SetValue('Path', ($entries -join ';'), 'ExpandString')
