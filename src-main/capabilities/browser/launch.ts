import { chmod, mkdir } from 'node:fs/promises';
import type { BrowserContext } from 'playwright-core';
import { InputError } from '../../../src-shared/failure.ts';
import { bareEnvironment } from '../bare-environment.ts';
import { type AddressGuard, createAddressGuard } from '../network/address-guard.ts';
import { findBrowser, whyUnusable } from './find-browser.ts';
import { type GuardProxy, startGuardProxy } from './guard-proxy.ts';
import { trustSystemRoots } from './trust-roots.ts';

export interface LaunchOptions {
  /** Holds the agent's cookies and logins. Only the owner can read it. */
  profileDirectory: string;
  /** Defaults to the first Chrome, Chromium, Edge or Brave on this machine. */
  executablePath?: string;
  headless?: boolean;
  guard?: AddressGuard;
  env?: NodeJS.ProcessEnv;
}

export interface LaunchedBrowser {
  context: BrowserContext;
  proxy: GuardProxy;
}

export const NO_BROWSER =
  'No browser was found. Install Chrome, Chromium or Edge, or set providers.browser_path.';

function switches(proxyPort: number): string[] {
  return [
    `--proxy-server=socks5://127.0.0.1:${proxyPort}`,
    // Chromium would otherwise reach loopback and link-local addresses without the proxy.
    '--proxy-bypass-list=<-loopback>',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    // UDP cannot pass through the proxy, so it must not go around it.
    '--disable-quic',
    '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
    '--webrtc-ip-handling-policy=disable_non_proxied_udp',
    '--disable-domain-reliability',
    '--no-pings',
  ];
}

export async function launchBrowser(options: LaunchOptions): Promise<LaunchedBrowser> {
  const { profileDirectory, env = process.env, guard = createAddressGuard() } = options;
  const executablePath = await findBrowser(env, options.executablePath);
  if (!executablePath) throw new InputError('no-browser', NO_BROWSER);
  const problem = await whyUnusable(executablePath, profileDirectory);
  if (problem) throw new InputError('no-browser', problem);
  await mkdir(profileDirectory, { recursive: true, mode: 0o700 });
  await chmod(profileDirectory, 0o700);
  await trustSystemRoots(profileDirectory);

  const { chromium } = await import('playwright-core');
  const proxy = await startGuardProxy(guard);
  try {
    const context = await chromium.launchPersistentContext(profileDirectory, {
      executablePath,
      headless: options.headless ?? true,
      args: switches(proxy.port),
      env: bareEnvironment(env),
      // Chromium refuses to start its sandbox as root.
      chromiumSandbox: process.getuid?.() !== 0,
      acceptDownloads: false,
      serviceWorkers: 'block',
      viewport: { width: 1280, height: 800 },
      timeout: 60_000,
      // Playwright would end the process on these before runs are suspended.
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
    context.on('close', () => proxy.close());
    context.on('request', (request) => proxy.expect(request.url()));
    await context.routeWebSocket(/./, (socket) => {
      proxy.expect(socket.url());
      socket.connectToServer();
    });
    return { context, proxy };
  } catch (error) {
    proxy.close();
    throw error;
  }
}
