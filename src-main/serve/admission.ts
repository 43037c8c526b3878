// Who gets in. The dashboard can name a program to run, so a session is as good as a shell.
import { hash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Context, Handler, MiddlewareHandler } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { LINK_MINUTES, SESSION_DAYS } from '../../src-shared/dashboard.ts';
import { isLoopback, isOurHost, isOurOrigin } from './address.ts';
import { refuse, type Site, type SiteEnv } from './site.ts';

const MOST_FAILURES = 10;
const FAILURE_WINDOW_MS = 60_000;

const SYSTEMS = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  Windows: /Windows/,
  macOS: /Mac OS/,
  Linux: /Linux/,
};
const BROWSERS = {
  Edge: /Edg/,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
};

function deviceOf(userAgent = ''): string {
  const first = (names: Record<string, RegExp>): string | undefined =>
    Object.entries(names).find(([, pattern]) => pattern.test(userAgent))?.[0];
  return [first(BROWSERS) ?? 'A browser', first(SYSTEMS)].filter(Boolean).join(' on ');
}

/** Cookies ignore ports, so two homes on one machine need a name each. */
function cookieName({ api }: Site, isSecure: boolean): string {
  return `${isSecure ? '__Host-' : ''}toll-${hash('sha256', api.harness.machine.home).slice(0, 8)}`;
}

const peerOf = (context: Context<SiteEnv>): string =>
  context.env.incoming.socket.remoteAddress ?? '';

/** Refuses what another site's page sent, and what came to a name that is not ours. */
export function checkSender({ address }: Site): MiddlewareHandler<SiteEnv> {
  return async (context, next) => {
    const { host, origin, ...headers } = context.req.header();
    if (!isOurHost(address, host)) {
      const message = 'The dashboard does not answer to this name. Give it with --public-url.';
      return refuse(context, 403, 'foreign_host', message);
    }
    const isPlain = address.scheme === 'http' && !isLoopback(peerOf(context));
    if (isPlain && headers['x-forwarded-proto'] !== 'https') {
      const message = 'Come through the reverse proxy, which must send X-Forwarded-Proto: https.';
      return refuse(context, 403, 'needs_https', message);
    }
    const isRead = context.req.method === 'GET' || context.req.method === 'HEAD';
    // Another site may link to a page of ours, as an alert does, and may fetch nothing.
    const isEmbedded =
      /^(cross|same)-site$/.test(headers['sec-fetch-site'] ?? '') &&
      headers['sec-fetch-dest'] !== 'document';
    if (isEmbedded || (origin === undefined ? !isRead : !isOurOrigin(address, origin, host))) {
      const message = 'This came from another site. If it is your own, give it with --public-url.';
      return refuse(context, 403, 'foreign_origin', message);
    }
    return next();
  };
}

export function signInPage({ builtFolder }: Site): Promise<string> {
  return readFile(join(builtFolder, 'sign-in', 'index.html'), 'utf8');
}

/** Turns a link's secret into a session's cookie. Failures are limited for each sender apart. */
export function signIn(site: Site): Handler<SiteEnv> {
  const { clock } = site.api.harness.machine;
  const failures = new Map<string, number>();
  let windowEndsAt = 0;
  return async (context) => {
    const secret = await context.req.text();
    const now = clock.now();
    if (now >= windowEndsAt || now < windowEndsAt - FAILURE_WINDOW_MS) {
      failures.clear();
      windowEndsAt = now + FAILURE_WINDOW_MS;
    }
    // A proxy adds the address that it saw last; what stands before it is the sender's own word.
    const forwarded = context.req.header('x-forwarded-for')?.split(',').at(-1)?.trim();
    const sender = (site.address.isProxied && forwarded) || peerOf(context);
    const failed = failures.get(sender) ?? 0;
    if (failed >= MOST_FAILURES) {
      context.header('retry-after', String(Math.ceil((windowEndsAt - now) / 1000)));
      return refuse(context, 429, 'too_many_tries', 'Too many tries. Wait a minute.');
    }
    const device = deviceOf(context.req.header('user-agent'));
    const session = site.api.harness.signIns.redeem(secret, device);
    if (!session) {
      failures.set(sender, failed + 1);
      const message = `This link is used up or too old. A link works once, for ${LINK_MINUTES} minutes.`;
      return refuse(context, 401, 'bad_link', message);
    }
    const secure = context.req.header('origin')?.startsWith('https:') === true;
    setCookie(context, cookieName(site, secure), session, {
      secure,
      httpOnly: true,
      // With Strict, a link in an alert would arrive signed out. No GET changes anything.
      sameSite: 'Lax',
      path: '/',
      maxAge: SESSION_DAYS * 86_400,
    });
    site.api.changed('app');
    return context.body(null, 204);
  };
}

export function requireSession(site: Site): MiddlewareHandler<SiteEnv> {
  return async (context, next) => {
    const secret =
      getCookie(context, cookieName(site, true)) ?? getCookie(context, cookieName(site, false));
    const session = secret && site.api.harness.signIns.use(secret);
    if (!session) {
      if (context.req.header('accept')?.includes('text/html'))
        return context.html(await signInPage(site), 401);
      return refuse(context, 401, 'signed_out', 'You are signed out. Open a new sign-in link.');
    }
    context.set('visitor', site.visitors.of(session.id));
    return next();
  };
}
