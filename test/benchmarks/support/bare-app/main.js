import { join } from 'node:path';
import { app, BrowserWindow, Menu, Tray } from 'electron';

const kept = [];

function openWindow() {
  const webPreferences = { spellcheck: false };
  void new BrowserWindow({ width: 1240, height: 820, webPreferences }).loadFile('index.html');
}

function showInTray() {
  const tray = new Tray(join(import.meta.dirname, 'tray.png'));
  tray.setContextMenu(Menu.buildFromTemplate([{ role: 'quit' }]));
  kept.push(tray);
}

// Chromium would otherwise go out for a proxy and for the spellchecker's dictionaries.
app.commandLine.appendSwitch('no-proxy-server');
app.on('session-created', (session) => {
  session.setSpellCheckerEnabled(false);
  session.setSpellCheckerLanguages([]);
});
Menu.setApplicationMenu(null);
app.on('window-all-closed', () => undefined);
void app.whenReady().then(() => {
  if (process.argv.includes('--tray')) showInTray();
  if (!process.argv.includes('--hidden')) openWindow();
});
