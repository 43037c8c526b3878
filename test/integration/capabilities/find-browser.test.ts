import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findBrowser } from '../../../src-main/capabilities/browser/find-browser.ts';
import { launchBrowser } from '../../../src-main/capabilities/browser/launch.ts';
import { writeProgram } from '../../support/program.ts';
import { scratchFolder } from '../../support/scratch.ts';

test.runIf(process.platform === 'linux')(
  "Ubuntu's snap is the last choice, and says why it cannot use a hidden folder",
  async () => {
    const PATH = scratchFolder();
    symlinkSync(writeProgram(join(PATH, 'snap'), 'exit 1'), join(PATH, 'chromium'));
    writeProgram(join(PATH, 'chromium-browser'), '# exec /snap/bin/chromium');
    expect(await findBrowser({ PATH })).toBe(join(PATH, 'chromium'));
    const profileDirectory = join(PATH, '.local/browser');
    await expect(launchBrowser({ profileDirectory, env: { PATH } })).rejects.toThrow('is a snap');
    const brave = writeProgram(join(PATH, 'brave-browser'), 'exit 1');
    expect(await findBrowser({ PATH })).toBe(brave);
  },
);
