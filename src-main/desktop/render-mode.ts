// The app as a render process: no window on screen, no agents, only pages to draw for its parent.
import { EventEmitter } from 'node:events';
import { app, BrowserWindow, Menu, session } from 'electron';
import { serveDrawings, type Tab } from '../api/render-mode.ts';

// Without "persist:", whatever a page stores stays off the disk.
const PARTITION = 'pages';

async function prepare(): Promise<void> {
  Menu.setApplicationMenu(null);
  app.on('window-all-closed', () => undefined);
  await app.whenReady();
  const pages = session.fromPartition(PARTITION);
  pages.setSpellCheckerEnabled(false);
  pages.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
  pages.setPermissionCheckHandler(() => false);
  pages.on('will-download', (event) => event.preventDefault());
}

async function openTab(): Promise<Tab> {
  const window = new BrowserWindow({
    show: false,
    frame: false,
    skipTaskbar: true,
    webPreferences: {
      offscreen: true,
      sandbox: true,
      partition: PARTITION,
      spellcheck: false,
      disableDialogs: true,
      backgroundThrottling: false,
    },
  });
  const contents = window.webContents;
  contents.setWindowOpenHandler(() => ({ action: 'deny' }));
  contents.setWebRTCIPHandlingPolicy('disable_non_proxied_udp');
  const events = new EventEmitter();
  contents.on('render-process-gone', () => events.emit('Inspector.targetCrashed'));
  contents.debugger.on('message', (_event, method, params) => events.emit(method, params));
  contents.debugger.attach();
  await contents.loadURL('about:blank');
  return {
    events,
    send: async (method, params) => contents.debugger.sendCommand(method, params),
    async print() {
      const options = { pageSize: 'A4', printBackground: true, preferCSSPageSize: true } as const;
      return (await contents.printToPDF(options)).toString('base64');
    },
    close: () => Promise.resolve(window.destroy()),
  };
}

export function serveAsRenderProcess(): void {
  const ready = prepare();
  serveDrawings({
    openTab: () => ready.then(openTab),
    processIds: () => Promise.resolve(app.getAppMetrics().map(({ pid }) => pid)),
  });
}
