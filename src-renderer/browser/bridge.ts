// What the preload script is to the window, for a page that `serve` gave a browser.
import { parse, stringify } from 'devalue';
import type { CommandLine } from '../../src-shared/dashboard.ts';
import { InputError, toProblem } from '../../src-shared/failure.ts';
import type { Bridge, Reply } from '../../src-shared/ipc/bridge.ts';
import { routeFragment, routeOfFragment } from '../../src-shared/ipc/route-link.ts';
import type { Route } from '../../src-shared/ipc/route.ts';
import { webLink } from '../../src-shared/web-link.ts';
import { useRoute } from '../stores/route.ts';
import { toastNote } from '../stores/toasts.ts';
import { followPushes } from './pushes.ts';
import { request, unreachable } from './requests.ts';
import { useBrowser } from './store.ts';

/** Keeps the address bar and the browser's Back in step with the app. Returns where it opens. */
function followAddressBar(): Route | null {
  addEventListener('popstate', () => {
    const route = routeOfFragment(location.hash);
    if (route) useRoute.setState({ route });
  });
  useRoute.subscribe(({ route }) => {
    const [here, fragment] = [routeOfFragment(location.hash), routeFragment(route)];
    const isSame = !here || routeFragment(here) === fragment;
    history[isSame ? 'replaceState' : 'pushState'](null, '', fragment);
  });
  return routeOfFragment(location.hash);
}

const IN_THE_PAGE: Record<string, (args: Record<string, string>) => unknown> = {
  'app.takeRoute': followAddressBar,
  'app.drawn': () => undefined,
  'app.copy': ({ text = '' }) => navigator.clipboard.writeText(text),
  'app.openLink'({ url = '' }) {
    const link = webLink(url);
    if (!link) throw new InputError('not-a-web-link', 'Only http and https links can be opened.');
    open(link, '_blank', 'noopener,noreferrer');
  },
};

async function* linesOf(response: Response): AsyncGenerator<CommandLine> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (;;) {
    const chunk = (await reader?.read().catch(() => undefined))?.value;
    if (chunk === undefined) return;
    const [first, ...others] = chunk.split('\n');
    const lines = [unfinished + first, ...others];
    unfinished = lines.pop() ?? '';
    for (const line of lines) if (line) yield parse(line) as CommandLine;
  }
}

async function askServer(name: string, args: unknown): Promise<Reply<unknown>> {
  const response = await request(`/commands/${name}`, { method: 'POST', body: stringify(args) });
  let asked: string | undefined;
  try {
    for await (const line of linesOf(response)) {
      if (line.type === 'reply') return line.reply;
      if (line.type === 'reveal') toastNote(`On the server, it is at ${line.path}`);
      if (line.type === 'download')
        Object.assign(document.createElement('a'), { href: line.url, download: '' }).click();
      if (line.type === 'pick') {
        asked = line.request.id;
        useBrowser.setState({ pick: line.request });
      }
    }
    throw unreachable();
  } finally {
    if (asked && useBrowser.getState().pick?.id === asked) useBrowser.setState({ pick: undefined });
  }
}

export const browserBridge: Bridge = {
  async invoke(name, args) {
    const local = IN_THE_PAGE[name];
    try {
      if (!local) return await askServer(name, args);
      return { ok: true, value: await local(args as Record<string, string>) };
    } catch (error) {
      return { ok: false, problem: toProblem(error) };
    }
  },
  onPush(listener) {
    let isListening = true;
    followPushes((push) => void (isListening && listener(push)));
    return () => void (isListening = false);
  },
};
