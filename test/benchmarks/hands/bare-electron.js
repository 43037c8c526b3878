// The floor on Electron: for each message, a new window loads that file and prints it.
import { app, BrowserWindow } from 'electron';

app.on('window-all-closed', () => undefined);
process.on('disconnect', () => app.exit());
process.on('message', async (file) => {
  await app.whenReady();
  const window = new BrowserWindow({ show: false, webPreferences: { offscreen: true } });
  await window.loadFile(file);
  const pdf = await window.webContents.printToPDF({
    printBackground: true,
    preferCSSPageSize: true,
  });
  window.destroy();
  process.send(pdf.length);
});
