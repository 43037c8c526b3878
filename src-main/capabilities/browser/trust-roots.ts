import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isObject, parseJson } from '../../../src-shared/json.ts';
import { writeAtomically } from '../../system/atomic-write.ts';
import { trustSystemCertificates } from '../../system/network/certificates.ts';

/**
 * On Linux, Chromium does not read the system's roots. They go into the profile's preferences,
 * under the name that its `CACertificates` policy sets. Call it while the browser is closed.
 */
export async function trustSystemRoots(profileDirectory: string): Promise<void> {
  if (process.platform !== 'linux') return;
  const folder = join(profileDirectory, 'Default');
  const file = join(folder, 'Preferences');
  const saved = parseJson(await readFile(file, 'utf8').catch(() => ''));
  const preferences = isObject(saved) ? saved : {};
  const certificates = {
    ...(isObject(preferences.certificates) && preferences.certificates),
    ca_certificates: await trustSystemCertificates(),
  };
  await mkdir(folder, { recursive: true });
  await writeAtomically(file, JSON.stringify({ ...preferences, certificates }));
}
