import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import type { Program } from '../../system/child-process.ts';
import { codexHome } from './generated-images.ts';

const KEY = 'cli_auth_credentials_store';

/**
 * A call ignores the owner's settings, but one of them says where the sign-in is kept, such as in
 * the system's keyring. A file that cannot be read is left for `codex login status` to report.
 */
export async function signInStoreArgs(program: Program): Promise<string[]> {
  const store = await readFile(join(codexHome(program), 'config.toml'), 'utf8')
    .then((text) => parse(text, { integersAsBigInt: 'asNeeded' })[KEY])
    .catch(() => undefined);
  return typeof store === 'string' ? ['-c', `${KEY}=${JSON.stringify(store)}`] : [];
}
