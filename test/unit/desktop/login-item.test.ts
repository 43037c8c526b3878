import { expect, test } from 'vitest';
import { setLoginItem } from '../../../src-main/desktop/system-login-item.ts';

test.each([
  ['darwin', true, { openAtLogin: true, status: 'enabled' }, undefined],
  ['darwin', true, { openAtLogin: false, status: 'requires-approval' }, 'asks you to allow it'],
  ['darwin', true, { openAtLogin: false, status: 'not-found' }, 'did not take'],
  ['darwin', false, { openAtLogin: true, status: 'enabled' }, 'only the installed app'],
  ['win32', false, { executableWillLaunchAtLogin: true }, undefined],
  ['win32', true, { openAtLogin: true, executableWillLaunchAtLogin: false }, 'Startup'],
] as const)(
  'on %s, packaged %s, a login item that reads %o',
  (platform, isPackaged, read, said) => {
    const app = {
      isPackaged,
      setLoginItemSettings() {},
      getLoginItemSettings: () => read as never,
    };
    expect(setLoginItem(app, platform, true, [])).toEqual(said && expect.stringContaining(said));
    expect(setLoginItem(app, platform, false, [])).toBeUndefined();
  },
);

test('on Windows the item is looked up by a quoted path, since ours has a space', () => {
  const app = {
    isPackaged: true,
    setLoginItemSettings() {},
    getLoginItemSettings: ({ path = '' } = {}) =>
      ({ executableWillLaunchAtLogin: path === `"${process.execPath}"` }) as never,
  };
  expect(setLoginItem(app, 'win32', true, [])).toBeUndefined();
});
