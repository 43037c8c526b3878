import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { app, type IpcMainInvokeEvent, protocol, type Session, type WebContents } from 'electron';
import { PAGE_POLICY } from '../../src-shared/page-policy.ts';
import { builtFile } from './paths.ts';

const SCHEME = 'app';
const ORIGIN = `${SCHEME}://toll-harness`;
export const PAGE_URL = `${ORIGIN}/index.html`;

const CONTENT_SECURITY_POLICY = Object.entries(PAGE_POLICY)
  .map(([name, sources]) => `${name.replace(/[A-Z]/, '-$&').toLowerCase()} ${sources.join(' ')}`)
  .join('; ');

const MEDIA_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.woff2': 'font/woff2',
};

const BUILT_FILE = /^\/(index\.html|assets\/[\w-][\w.-]*)$/;

async function serveBuiltFile(request: Request): Promise<Response> {
  const { pathname } = new URL(request.url);
  const type = MEDIA_TYPES[extname(pathname)];
  const body =
    type && BUILT_FILE.test(pathname)
      ? await readFile(builtFile(`renderer${pathname}`)).catch(() => undefined)
      : undefined;
  if (!type || !body) return new Response(null, { status: 404 });
  return new Response(body, {
    headers: {
      'content-type': type,
      'content-security-policy': CONTENT_SECURITY_POLICY,
      'x-content-type-options': 'nosniff',
    },
  });
}

function isOurs(url: string): boolean {
  return url.startsWith(`${ORIGIN}/`) || url.startsWith(`blob:${ORIGIN}/`);
}

function lockDownSession(session: Session): void {
  // The spellchecker would download its dictionaries.
  session.setSpellCheckerEnabled(false);
  session.setSpellCheckerLanguages([]);
  session.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
  session.setPermissionCheckHandler(() => false);
  session.setDevicePermissionHandler(() => false);
  session.on('will-download', (event) => event.preventDefault());
  session.webRequest.onBeforeRequest(({ url }, answer) =>
    answer({ cancel: !isOurs(url) && !url.startsWith('devtools://') }),
  );
  session.protocol.handle(SCHEME, serveBuiltFile);
}

function lockDownContents(contents: WebContents): void {
  contents.on('will-frame-navigate', (event) => event.preventDefault());
  contents.on('will-attach-webview', (event) => event.preventDefault());
  contents.setWindowOpenHandler(() => ({ action: 'deny' }));
}

/** Call before the app is ready. From then on a page can load the app's own files and no others. */
export function lockDown(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ]);
  app.on('session-created', lockDownSession);
  app.on('web-contents-created', (_event, contents) => lockDownContents(contents));
}

/** True only for the top frame of our own window, showing our own page. */
export function isTrustedSender(event: IpcMainInvokeEvent, ours: WebContents | undefined): boolean {
  const frame = event.senderFrame;
  return event.sender === ours && frame === ours.mainFrame && frame.url === PAGE_URL;
}
