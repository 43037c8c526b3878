import { session } from 'electron';
import { useProxySources } from '../system/network/proxy.ts';

/** Chromium reads the system's proxy settings, runs its PAC script, and notices when they change. */
export function followSystemProxy(): void {
  useProxySources({ system: (url) => session.defaultSession.resolveProxy(url) });
}
