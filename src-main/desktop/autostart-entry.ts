/** The desktop entry format unescapes twice: once as a string, then as a quoted argument. */
function quote(argument: string): string {
  const escaped = argument.replace(/["`$\\]/g, '\\$&').replaceAll('\\', '\\\\');
  return `"${escaped.replaceAll('%', '%%')}"`;
}

/** The text of an XDG autostart file that runs this command line at login. */
export function autostartEntry(commandLine: readonly string[]): string {
  return [
    '[Desktop Entry]',
    'Type=Application',
    'Name=Toll Harness',
    'Comment=Keeps your agents working from the tray',
    `Exec=${commandLine.map(quote).join(' ')}`,
    'Icon=toll-harness-desktop',
    'Terminal=false',
    '',
  ].join('\n');
}
