import { chmodSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hasKeychain, openSecretStore } from '../../../src-main/store/secrets/index.ts';
import { scratchFolder } from '../../support/scratch.ts';

function secretsIn(provider: 'file' | 'keychain') {
  const directory = join(scratchFolder(), 'secrets');
  return { directory, secrets: openSecretStore(() => ({ provider, directory, agentId: 'test' })) };
}

test('a secret is one raw file, and comes back untrimmed', async () => {
  const { directory, secrets } = secretsIn('file');
  await secrets.set('api_key', ' value\n');
  expect(readFileSync(join(directory, 'api_key'), 'utf8')).toBe(' value\n');
  expect([await secrets.get('api_key'), await secrets.get('other'), await secrets.names()]).toEqual(
    [' value\n', undefined, ['api_key']],
  );
  await secrets.delete('api_key');
  expect(await secrets.names()).toEqual([]);
});

test.skipIf(process.platform === 'win32')(
  'only the owner can read it, and a link or a shared file is refused',
  async () => {
    const { directory, secrets } = secretsIn('file');
    await secrets.set('key', 'value');
    expect([
      statSync(directory).mode & 0o777,
      statSync(join(directory, 'key')).mode & 0o777,
    ]).toEqual([0o700, 0o600]);
    symlinkSync(join(directory, 'key'), join(directory, 'link'));
    await expect(secrets.get('link')).rejects.toThrow('is a link');
    chmodSync(join(directory, 'key'), 0o640);
    await expect(secrets.get('key')).rejects.toThrow('chmod 600');
  },
);

test('a name that is a path, and an empty value, are refused', async () => {
  const { secrets } = secretsIn('file');
  await expect(secrets.set('../key', 'value')).rejects.toMatchObject({ code: 'bad_secret_name' });
  await expect(secrets.set('key', '')).rejects.toMatchObject({ code: 'empty_secret' });
});

// Only on Linux can a test cut itself off from the machine's own keychain.
test.runIf(process.platform === 'linux')(
  'a keychain out of reach needs the owner, and never reads as "no secret"',
  async () => {
    expect(await hasKeychain()).toBe(false);
    await expect(secretsIn('keychain').secrets.get('key')).rejects.toMatchObject({
      kind: 'needs-owner',
      code: 'keychain_locked',
    });
  },
);
