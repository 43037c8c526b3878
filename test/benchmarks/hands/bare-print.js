// A warm browser that opens a file in a new tab, prints it and closes the tab, and does no more.
import { EventEmitter, once } from 'node:events';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { findBrowser } from '../../../src-main/capabilities/browser/find-browser.ts';
import { launch } from '../support/processes.js';

const flags = (profile) => [
  `--user-data-dir=${profile}`,
  '--ozone-platform=headless',
  '--disable-gpu',
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--disable-background-networking',
  '--password-store=basic',
  ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
];

function electronPrinter(profile) {
  const { ELECTRON_RUN_AS_NODE, DISPLAY, ...env } = process.env;
  const script = fileURLToPath(new URL('bare-electron.js', import.meta.url));
  const stdio = ['ignore', 'ignore', 'ignore', 'ipc'];
  const child = launch(process.execPath, [script, ...flags(profile)], { env, stdio });
  return async (file) => {
    child.send(file);
    return (await once(child, 'message'))[0];
  };
}

async function browserPrinter(profile) {
  const args = ['--headless', '--remote-debugging-pipe', '--no-startup-window', ...flags(profile)];
  const { stdio } = launch(await findBrowser(process.env), args, {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
  });
  const heard = new EventEmitter();
  let [unfinished, id] = ['', 0];
  stdio[4].setEncoding('utf8').on('data', (text) => {
    const parts = (unfinished + text).split('\0');
    unfinished = parts.pop();
    for (const message of parts.map((part) => JSON.parse(part)))
      heard.emit(message.method ?? String(message.id), message.result);
  });
  async function send(method, params, sessionId) {
    stdio[3].write(`${JSON.stringify({ id: ++id, method, params, sessionId })}\0`);
    return (await once(heard, String(id)))[0];
  }
  return async (file) => {
    const target = await send('Target.createTarget', { url: 'about:blank' });
    const { sessionId } = await send('Target.attachToTarget', { ...target, flatten: true });
    await send('Page.enable', {}, sessionId);
    const loaded = once(heard, 'Page.loadEventFired');
    await send('Page.navigate', { url: pathToFileURL(file).href }, sessionId);
    await loaded;
    const options = { printBackground: true, preferCSSPageSize: true };
    const { data } = await send('Page.printToPDF', options, sessionId);
    await send('Target.closeTarget', target);
    return Buffer.byteLength(data, 'base64');
  };
}

/** With the browser that the product uses on this runtime. The printer gives the PDF's size. */
export const openBarePrinter = process.versions.electron ? electronPrinter : browserPrinter;
