// Runs before every test file, so that no test or child process can see the machine's own
// credentials, agents, keychain or proxies.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { afterAll } from 'vitest';
import { scratchEnvironment } from './environment.ts';

const home = mkdtempSync(`${tmpdir()}/toll-home-`);
const isolated = scratchEnvironment(home);
for (const name of Object.keys(process.env)) {
  if (!name.startsWith('VITEST')) delete process.env[name];
}
Object.assign(process.env, isolated);

afterAll(() => rmSync(home, { recursive: true, force: true }));
