import type { NewNotice } from '../../src-shared/notice.ts';
import { addAgent, withHarness } from './support/agents.ts';
import { expect, test } from './support/app.ts';

const LINK = 'http://127.0.0.1:1/elsewhere';

/** Each notice, the button that it offers, and the tab that the button opens. */
const NOTICES: [Partial<NewNotice>, button: string, tab?: string][] = [
  [
    { kind: 'wait', title: 'Work waits for the model', needsOwner: false, data: { until: 9e12 } },
    'Try again now',
  ],
  [{ kind: 'sign-in', title: 'The model needs you to sign in' }, 'Model settings', 'Settings'],
  [{ kind: 'token', title: 'The bench refused the token' }, 'Replace the token', 'Settings'],
  [{ kind: 'terms', title: 'The bench has new terms' }, 'Read the terms'],
  [{ kind: 'payout', title: 'Set up payouts', link: LINK }, 'Set up payouts'],
  [
    { kind: 'deadline', title: 'A day is left', want: 'w', deadline: '2099-01-01' },
    'Open the deal',
    'Deals',
  ],
  [
    { kind: 'limit', title: 'The cap is reached', data: { cap: 'day_usd' } },
    'Change the caps',
    'Settings',
  ],
  [{ kind: 'parked', title: 'Parked: a plan', data: { workKey: 'k' } }, 'See why', 'Loop guard'],
  [{ kind: 'line', title: 'The line is gone', data: { line: 'items' } }, 'Switch to the item line'],
  [{ kind: 'storage', title: 'The disk is full' }, 'Try again now'],
  [{ kind: 'setup', title: 'The agent cannot start' }, 'Run Doctor'],
  [{ kind: 'tool', title: 'A server did not start', needsOwner: false }, 'Tool settings'],
  [
    { kind: 'update', title: 'A new version is out', link: LINK, needsOwner: false },
    'See the release',
  ],
  [{ kind: 'learning', title: 'A rule was promoted', needsOwner: false }, 'Open Rules', 'Rules'],
];

test('empty screens teach, and every kind of notice offers its next step', async ({
  launch,
  env,
}) => {
  const { id } = await withHarness(env, (harness) => addAgent(harness, 'Wren'));
  const app = await launch();
  const { page } = app;

  const empties = {
    Timeline: 'Nothing has happened yet',
    Deals: 'No deals yet',
    'Loop guard': 'Nothing is stuck',
    Inbox: 'Nothing needs you',
  };
  for (const [tab, name] of Object.entries(empties)) {
    await app.tab(tab);
    await expect(page.getByRole('heading', { name })).toBeVisible();
    await app.review(`empty-${tab}`);
  }

  await withHarness(env, async (harness) => {
    const { inbox } = (await harness.agent(id)).store;
    for (const [notice] of NOTICES) {
      inbox.raise({
        key: `test:${notice.kind}`,
        body: 'What happened, and what to do.',
        needsOwner: true,
        ...notice,
      });
    }
  });
  await expect(page.getByRole('article')).toHaveCount(NOTICES.length);
  await app.review('inbox-full');

  for (const [{ title }, name, tab] of NOTICES) {
    const button = page.getByRole('article', { name: title }).getByRole('button', { name });
    await expect(button).toBeVisible();
    if (!tab) continue;
    await button.click();
    await expect(page.getByRole('tab', { name: tab, selected: true })).toBeVisible();
    await app.chooseInMenu('Back');
  }

  const opened = await app.recordOpenedLinks();
  const update = page.getByRole('article', { name: 'A new version is out' });
  await update.getByRole('button', { name: 'See the release' }).click();
  await expect.poll(opened).toEqual([LINK]);
  await update.getByRole('button', { name: 'Dismiss' }).click();
  await expect(update).toHaveCount(0);
});
