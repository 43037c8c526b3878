import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openPreferences } from '../../../src-main/desktop/preferences.ts';
import { scratchFolder } from '../../support/scratch.ts';

const DEFAULTS = { maximized: false, toldAboutTray: false, mutedNotifications: [] };

test('preferences are there again at the next launch', () => {
  const folder = scratchFolder();
  const chosen = {
    bounds: { x: -1200, y: 0, width: 900, height: 600 },
    maximized: true,
    toldAboutTray: true,
    mutedNotifications: ['deal'],
  };
  expect(openPreferences(folder).get()).toEqual(DEFAULTS);
  openPreferences(folder).set(chosen);
  expect(openPreferences(folder).get()).toEqual(chosen);
});

test.each([
  ['{"maximized": tr', {}],
  ['[]', {}],
  ['{"bounds": {"x": 0, "y": 0, "width": 900.5, "height": 600}, "maximized": "yes"}', {}],
  [
    '{"bounds": {"x": 0}, "mutedNotifications": "deal", "toldAboutTray": true}',
    { toldAboutTray: true },
  ],
])('of the damaged preferences %s, what is sound is kept', (text, kept) => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'preferences.json'), text);
  expect(openPreferences(folder).get()).toEqual({ ...DEFAULTS, ...kept });
});
