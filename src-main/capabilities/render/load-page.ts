import { InputError } from '../../../src-shared/failure.ts';
import { PREPARE, SETTLE, STAY_ON_PAGE, webFonts } from './in-page.ts';
import { ONLY_THE_FOLDER, type PageSite } from './page-site.ts';
import type { DevTools } from './tab.ts';

export const SCREEN = { width: 1280, height: 800 };

const MOST_PROBLEMS = 20;
const LONGEST_PROBLEM = 300;
/** A page whose timers never stop is drawn as it is after this long. */
const SETTLE_MS = 3000;

export async function evaluate(page: DevTools, expression: string): Promise<unknown> {
  const options = { expression, awaitPromise: true, returnByValue: true };
  return (await page.send('Runtime.evaluate', options)).result.value;
}

/** Answers every request of the page. `activity` changes whenever one starts or ends. */
function serve(page: DevTools, site: PageSite, report: (problem: string) => void) {
  const requests = { open: 0, activity: 0 };
  let mainFrame: string | undefined;
  page.on('Fetch.requestPaused', ({ requestId, request, resourceType, frameId }) => {
    const leaves = resourceType === 'Document' && frameId === mainFrame;
    mainFrame ??= frameId;
    const answer = async (): Promise<unknown> => {
      // "No content" is the one answer that leaves the current page in place.
      if (leaves) return page.send('Fetch.fulfillRequest', { requestId, responseCode: 204 });
      const file = await site.get(request.url);
      if (typeof file !== 'string') {
        return page.send('Fetch.fulfillRequest', {
          requestId,
          responseCode: 200,
          responseHeaders: Object.entries(file.headers).map(([name, value]) => ({ name, value })),
          body: file.body.toString('base64'),
        });
      }
      if (request.url !== `${site.origin}/favicon.ico`)
        report(`${request.url} was not loaded: ${file}.`);
      return page.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    };
    requests.open += 1;
    void answer()
      .catch(() => undefined)
      .then(() => {
        requests.open -= 1;
        requests.activity += 1;
      });
  });
  return requests;
}

function listenForProblems(page: DevTools, report: (problem: string) => void): void {
  page.on('Runtime.exceptionThrown', ({ exceptionDetails }) => {
    const { exception, text, url, lineNumber } = exceptionDetails;
    const [message] = String(exception?.description ?? exception?.value ?? text).split('\n');
    report(`Script error${url ? ` in ${url}, line ${lineNumber + 1}` : ''}: ${message}`);
  });
  page.on('Runtime.consoleAPICalled', ({ type, args }) => {
    if (type === 'error') report(args.map((arg) => String(arg.description ?? arg.value)).join(' '));
  });
  page.on('Log.entryAdded', ({ entry: { level, source, text } }) => {
    const refused = /Content Security Policy|local resource/.test(text)
      ? /\b(?:https?|wss?|file|ftp):\/\/[^\s']+(?<!\.)/.exec(text)?.[0]
      : undefined;
    if (refused) report(`${refused} was not loaded: ${ONLY_THE_FOLDER}.`);
    else if ((level === 'error' && source !== 'network') || /^Failed to decode/.test(text))
      report(text);
  });
}

/** On Linux, Inter is one of the browser's system fonts. Elsewhere each page must be handed it. */
function offerFont(page: DevTools, site: PageSite): Promise<unknown> {
  const fontFamilies = { standard: 'Inter', sansSerif: 'Inter' };
  return process.platform === 'linux'
    ? page.send('Page.setFontFamilies', { fontFamilies })
    : page.send('Page.addScriptToEvaluateOnNewDocument', { source: webFonts(site.fonts) });
}

/** Opens the site's page and waits until it is at rest. The set goes on filling with problems. */
export async function loadPage(page: DevTools, site: PageSite): Promise<Set<string>> {
  const problems = new Set<string>();
  const report = (problem: string): void => {
    const line = site.withPaths(problem).slice(0, LONGEST_PROBLEM).replace(/\s+/g, ' ').trim();
    problems.add(problems.size < MOST_PROBLEMS ? line : 'There were more problems.');
  };
  const requests = serve(page, site, report);
  listenForProblems(page, report);
  await Promise.all([
    page.send('Page.enable'),
    page.send('Runtime.enable'),
    page.send('Log.enable'),
    page.send('Fetch.enable'),
    page.send('Emulation.setDeviceMetricsOverride', {
      ...SCREEN,
      deviceScaleFactor: 1,
      mobile: false,
    }),
    // The owner's dark theme must not change what a customer gets.
    page.send('Emulation.setEmulatedMedia', {
      features: [{ name: 'prefers-color-scheme', value: 'light' }],
    }),
    page.send('Page.addScriptToEvaluateOnNewDocument', { source: STAY_ON_PAGE, worldName: 'own' }),
    page.send('Page.addScriptToEvaluateOnNewDocument', { source: PREPARE }),
    offerFont(page, site),
  ]);

  const loaded = new Promise<void>((resolve) => {
    let opened: string | undefined;
    page.on('Page.frameNavigated', ({ frame }) => {
      if (frame.url === site.url) opened ??= frame.id;
    });
    page.on('Page.frameStoppedLoading', ({ frameId }) => frameId === opened && resolve());
  });
  const { errorText } = await page.send('Page.navigate', { url: site.url });
  if (errorText) throw new InputError('unreadable', `The page did not open: ${errorText}`);
  await loaded;

  for (const deadline = performance.now() + SETTLE_MS; performance.now() < deadline;) {
    const before = requests.activity;
    const isBusy = await evaluate(page, SETTLE);
    if (!isBusy && requests.open === 0 && requests.activity === before) break;
  }
  return problems;
}
