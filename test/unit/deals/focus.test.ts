import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readFocus } from '../../../src-main/market/attention/bid/focus.ts';
import { scratchFolder } from '../../support/scratch.ts';

const saved = 'Cafés first.\r\nNo calls.\r\n';

test.each([
  ['UTF-8 with a byte order mark', Buffer.from(`\ufeff${saved}`)],
  ['big-endian UTF-16', Buffer.from(`\ufeff${saved}`, 'utf16le').swap16()],
  ['the Windows code page', Buffer.from(saved, 'latin1')],
])('focus.md saved in %s reads like a clean one', async (_name, bytes) => {
  const dataDirectory = scratchFolder();
  writeFileSync(join(dataDirectory, 'focus.md'), bytes);
  expect(await readFocus({ dataDirectory, log: () => {} })).toBe('Cafés first.\nNo calls.');
});
