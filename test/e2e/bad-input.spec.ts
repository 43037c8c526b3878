import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import type { Agent } from '../../src-main/host/agent.ts';
import { addAgent, withHarness } from './support/agents.ts';
import { expect, repoRoot, test } from './support/app.ts';

const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>';
const MIXED = `${MARKUP} \u202Eمرحبا بالعالم 🎹🎹 ${'W'.repeat(300)}`;
const HUGE = `${MIXED} ${'lorem '.repeat(175_000)}`;
const LINKS =
  '![pixel](http://127.0.0.1:1/p.png) [Your bank](http://127.0.0.1:1/x) [run](javascript:alert(1))';
const PAGE = '<svg xmlns="http://www.w3.org/2000/svg"><script>document.title=1</script></svg>';

async function recordStrangeDeal({ store }: Agent) {
  const step_id = 's1';
  const file = async (filename: string, bytes: Buffer) => {
    const sha256 = await store.artifacts.keep(bytes);
    return {
      step_id,
      from: 'person',
      filename,
      size: bytes.length,
      sha256,
      media_type: 'image/png',
    };
  };
  const cards = { type: 'cards', items: [{ [MIXED]: HUGE }, null] };
  const events = [
    ['deal.want_read', { want: HUGE, budget_cents: 500, timeline_days: 3 }],
    [
      'deal.proposed',
      { proposal_id: 'p', headline: MIXED, pitch: HUGE, ask_cents: 500, odds: 0.5, proposal: {} },
    ],
    [
      'deal.plan_filed',
      {
        overview: '>'.repeat(9000),
        span_days: 1,
        steps: [{ title: HUGE, hands_over: MIXED }],
        revision: false,
      },
    ],
    ['deal.signed', { deal_id: 'd', deadline: MARKUP }],
    ['deal.step_opened', { step_id, number: 1, title: MIXED }],
    ['deal.file', await file('drawing.png', Buffer.from(PAGE))],
    [
      'deal.file',
      await file('logo.png', readFileSync(join(repoRoot, 'assets/icons/linux/64x64.png'))),
    ],
    [
      'deal.handed_in',
      { step_id, note: MIXED, outcome: { document: { title: MIXED, blocks: [cards, 7] } } },
    ],
    ['deal.message', { step_id, who: 'person', text: `${MIXED}\n\n${LINKS}` }],
  ];
  const { sha256, size } = await file(
    'page.png',
    readFileSync(join(repoRoot, 'assets/icons/linux/64x64.png')),
  );
  events.push(
    ['artifact.stored', { role: 'screenshot', path: 'page.png', sha256, size }],
    ['todo.updated', { todos: [{ id: 1, text: MIXED, state: 'in_progress' }] }],
  );
  for (const [kind, payload] of events)
    store.journal.append({ kind, payload, want: 'w', round: 1 });
  store.inbox.raise({ key: 'strange', kind: 'bench', title: MIXED, body: HUGE, needsOwner: true });
}

/** The panes whose content is wider than they are. */
function overflowing(page: Page) {
  return page.evaluate(() =>
    [
      ...document.querySelectorAll(
        'body, .sidebar, .main, .title-bar, .page, .card, .split-list, .timeline-row, .timeline-detail',
      ),
    ]
      .filter((pane) => pane.scrollWidth > pane.clientWidth + 1)
      .map((pane) => pane.className),
  );
}

test('a stranger’s text leaves the layout whole, shows as text and runs nothing', async ({
  launch,
  env,
}) => {
  await withHarness(env, async (harness) => recordStrangeDeal(await addAgent(harness, MIXED)));
  const app = await launch();
  const { page } = app;
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));

  for (const tab of ['Inbox', 'Timeline', 'Deals']) {
    await app.tab(tab);
    await expect(page.getByRole('tabpanel')).toContainText(MARKUP);
    await app.shoot(`strange-${tab}`);
    await app.look('dark', 'small');
    expect(await overflowing(page)).toEqual([]);
  }

  await app.tab('Timeline');
  await page.getByRole('option', { name: /Took a screenshot/ }).click();
  await expect(page.getByRole('img', { name: 'page.png' })).toHaveJSProperty('naturalWidth', 64);
  await page.getByRole('option', { name: /to-do list/ }).click();
  await expect(page.getByRole('region', { name: 'Event detail' })).toContainText('In progress');
  expect(await overflowing(page)).toEqual([]);

  await app.tab('Deals');
  await page.getByRole('button', { name: /drawing\.png/ }).click();
  await expect(page.getByRole('img', { name: 'drawing.png' })).toBeVisible();
  await page.getByRole('button', { name: 'Show the source' }).click();
  await expect(page.getByRole('region', { name: 'Files' })).toContainText(PAGE);
  await page.getByRole('button', { name: /logo\.png/ }).click();
  await expect(page.getByRole('img', { name: 'logo.png' })).toHaveJSProperty('naturalWidth', 64);

  const opened = await app.recordOpenedLinks();
  const conversation = page.getByRole('region', { name: 'Conversation' });
  await expect(conversation.getByRole('link')).toHaveText([
    'Image: pixel (http://127.0.0.1:1/p.png)',
    'Your bank (http://127.0.0.1:1/x)',
  ]);
  await conversation.getByRole('link', { name: /Your bank/ }).click();
  await expect(app.call('app.openLink', { url: 'file:///nowhere' })).rejects.toThrow(
    'Only http and https',
  );
  await expect.poll(opened).toEqual(['http://127.0.0.1:1/x']);

  await expect(page).toHaveTitle('Toll Harness');
  expect(requests.filter((url) => !/^(blob:)?app:/.test(url))).toEqual([]);
  await app.expectAccessible();
});

test('a long timeline pages, searches and follows, and a broken agent is only its own problem', async ({
  launch,
  env,
}) => {
  const note = ({ store }: Agent, summary: string) =>
    store.journal.append({ kind: 'agent.milestone', payload: { milestone: 'note', summary } });
  const [busy, moved, damaged] = await withHarness(env, async (harness) => {
    const agents = [];
    for (const name of ['Wren', 'Moth', 'Finch']) agents.push(await addAgent(harness, name));
    agents[0].store.database.transaction(() => {
      for (let count = 1; count <= 3000; count++)
        note(agents[0], count === 7 ? 'Found a zebra' : `Note ${count}`);
    });
    return agents;
  });
  renameSync(moved.directory, `${moved.directory}-moved`);
  writeFileSync(join(damaged.dataDirectory, 'journal.sqlite3'), 'not a database '.repeat(500));

  const app = await launch();
  const { page } = app;
  const row = (text: string) =>
    page.getByRole('listbox', { name: 'Events' }).getByText(text, { exact: true });
  await app.go('Wren');
  await app.tab('Timeline');
  await expect(row('Note 3000')).toBeInViewport();
  expect(await page.getByRole('option').count()).toBeLessThan(80);

  await test.step('scrolling up loads older events in place, and stops the follow', async () => {
    await page.getByRole('listbox', { name: 'Events' }).evaluate((list) => list.scrollTo(0, 0));
    await expect(row('Note 2800')).toBeInViewport();
    await withHarness(env, async (harness) =>
      note(await harness.agent(busy.id), 'Written elsewhere'),
    );
    await expect(page.getByRole('heading', { name: 'Written elsewhere' })).toBeVisible();
    await expect(row('Note 2802')).toBeInViewport();
    await page.getByRole('button', { name: 'Jump to the latest' }).click();
    await expect(row('Written elsewhere')).toBeInViewport();
    await page.getByRole('listbox', { name: 'Events' }).press('ArrowUp');
    await expect(page.getByRole('heading', { name: 'Note 3000' })).toBeVisible();
  });

  await test.step('search reaches events that were never loaded', async () => {
    await app.chooseInMenu('Search the Timeline');
    await expect(page.getByRole('searchbox')).toBeFocused();
    await page.keyboard.type('zebra');
    await expect(row('Found a zebra')).toBeVisible();
    await page.getByRole('searchbox').fill('"unicorn OR (');
    await expect(page.getByRole('heading', { name: 'Nothing matches' })).toBeVisible();
  });

  await test.step('a missing folder and a damaged record each have a way out', async () => {
    await app.go('Moth');
    await expect(page.getByRole('alert')).toContainText(moved.directory);
    renameSync(`${moved.directory}-moved`, moved.directory);
    await page.getByRole('button', { name: 'Try again' }).click();
    await expect(page.getByRole('tab', { name: 'Overview' })).toBeVisible();

    await app.go('Finch');
    await expect(page.getByRole('alert')).toContainText('is damaged');
    await app.review('broken-agent');
    await page.getByRole('button', { name: 'Begin a new record' }).click();
    await page.getByRole('alertdialog').getByRole('button', { name: 'Begin a new record' }).click();
    await expect(row('Set a damaged record aside and began a new one')).toBeVisible();
  });
});
