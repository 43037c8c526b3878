import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, inject, test } from 'vitest';
import { isNewEnough } from '../../bin/node-runtime.js';
import { scratchFolder } from '../support/scratch.ts';
import { sdkExamples } from '../support/sdk-examples.ts';
import { requireSystemPart } from '../support/system-part.ts';
import { asOwner, expectFinishedDeal } from './owner.ts';

const clone = inject('builtClone');

async function packTarball() {
  const folder = scratchFolder();
  const { stdout } = await execa('npm', ['pack', '--silent', '--pack-destination', folder], {
    cwd: clone,
  });
  return join(folder, stdout.trim());
}

async function installInEmptyFolder(spec: string) {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  await execa('npm', ['install', '--no-audit', '--no-fund', spec], { cwd: folder });
  return folder;
}

test.for([
  ['the tarball', packTarball],
  ['a git URL', async () => `git+${pathToFileURL(clone)}`],
] as const)('%s installs a working command and SDK', async ([, makeSpec]) => {
  const folder = await installInEmptyFolder(await makeSpec());
  const owner = asOwner();

  const demo = await owner(join(folder, 'node_modules/.bin/toll-harness'), ['demo', '--json']);
  expectFinishedDeal(demo.stdout);

  // With no browser it cannot draw the page, and says so.
  const lacking = asOwner({ PATH: '', ELECTRON_OVERRIDE_DIST_PATH: scratchFolder() });
  const command = join(folder, 'node_modules/toll-harness-desktop/bin/toll-harness.js');
  const plain = await lacking(process.execPath, [command, 'demo']);
  expect(plain.stdout).toMatch(/Resolution +delivered/);
  expect(plain.stdout).toContain('No browser was found');

  const example = join(folder, 'example.ts');
  writeFileSync(example, sdkExamples().get('offline.ts'));
  const { stdout } = await owner(process.execPath, ['--experimental-strip-types', example]);
  expect(stdout.split('\n').slice(-2)).toEqual(['run.finished', 'It is 42.']);

  // Our declarations are checked too, so one that needs a package we don't install fails here.
  const tsc = join(clone, 'node_modules/typescript/bin/tsc');
  const nodeTypes = ['--typeRoots', join(clone, 'node_modules/@types'), '--types', 'node'];
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', ...nodeTypes];
  const check = await execa(process.execPath, [tsc, ...flags, example], {
    cwd: folder,
    reject: false,
  });
  const isOurs = (line: string) =>
    /^(error|example\.ts|node_modules\/toll-harness-desktop\/dist)/.test(line);
  expect(check.stdout.split('\n').filter(isOurs)).toEqual([]);
  expect(check.stderr).toBe('');
});

test('the tarball holds no sources or tests', async () => {
  const { stdout } = await execa('tar', ['-tzf', await packTarball()]);
  const topLevel = new Set(stdout.split('\n').map((path) => path.split('/')[1]));
  topLevel.delete('README.md');
  topLevel.delete('docs');
  expect([...topLevel].sort()).toEqual(['LICENSE', 'assets', 'bin', 'dist', 'package.json']);
});

test('on an old Node the launcher says what to install, or uses the cached Node', async (context) => {
  const oldNode = process.env.TOLL_TEST_OLD_NODE ?? '/usr/bin/node';
  const isOld = existsSync(oldNode) && !isNewEnough((await execa(oldNode, ['--version'])).stdout);
  requireSystemPart(context, isOld, 'no Node older than 22.14: name one in TOLL_TEST_OLD_NODE');
  const demo = [join(clone, 'bin/toll-harness.js'), 'demo', '--json'];
  const cache = scratchFolder();
  const owner = asOwner({ XDG_CACHE_HOME: cache });

  const refused = await owner(oldNode, demo, { reject: false });
  expect(refused.exitCode).toBe(1);
  expect(refused.stderr).toMatch(/^Toll Harness needs Node 22\.14 or newer[^\n]*$/);

  const cachedBin = join(cache, 'toll-harness-desktop/node/bin');
  mkdirSync(cachedBin, { recursive: true });
  symlinkSync(process.execPath, join(cachedBin, 'node'));
  expectFinishedDeal((await owner(oldNode, demo)).stdout);
});
