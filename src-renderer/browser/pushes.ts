import { KEEP_ALIVE_MS } from '../../src-shared/dashboard.ts';
import type { Push } from '../../src-shared/ipc/bridge.ts';
import { VERSION } from '../../src-shared/product.ts';
import { useBrowser } from './store.ts';
import { request } from './requests.ts';

const RETRY_MS = 1500;

/**
 * Hears the server's pushes while the page is in view, through restarts and lost networks. A hidden
 * page lets go, since a browser allows a site few connections and a phone suspends it anyway.
 */
export function followPushes(listener: (push: Push) => void): void {
  let source: EventSource | undefined;
  let timer: number | undefined;
  let lacksCode = false;

  function after(milliseconds: number, next: () => void): void {
    clearTimeout(timer);
    timer = window.setTimeout(next, milliseconds);
  }

  function lose(): void {
    source?.close();
    useBrowser.setState({ isCutOff: true });
    // An event source does not say why it failed. This reloads a page that was signed out.
    request('/session').catch(() => undefined);
    after(RETRY_MS, listen);
  }

  function listen(): void {
    source?.close();
    clearTimeout(timer);
    if (document.hidden) return;
    const expectMore = (): void => after(KEEP_ALIVE_MS * 2.5, lose);
    expectMore();
    source = new EventSource('/events');
    source.addEventListener('error', lose);
    source.addEventListener('alive', expectMore);
    source.addEventListener('message', ({ data }) => listener(JSON.parse(data as string) as Push));
    source.addEventListener('hello', ({ data }) => {
      if (data !== VERSION || lacksCode) return location.reload();
      useBrowser.setState({ isCutOff: false });
      listener({ type: 'missed' });
    });
  }

  // A browser never asks again for a script that it failed to get, until the page is reloaded.
  window.addEventListener('vite:preloadError', () => {
    lacksCode = true;
    lose();
  });
  document.addEventListener('visibilitychange', listen);
  listen();
}
