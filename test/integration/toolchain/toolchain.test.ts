import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { once } from 'node:events';
import { dirname, join, resolve } from 'node:path';
import { execa, execaNode } from 'execa';
import { expect, test } from 'vitest';
import { isNewEnough } from '../../../bin/node-runtime.js';
import { packagesAreCurrent } from '../../../scripts/toolchain/packages.js';
import { scratchFolder } from '../../support/scratch.ts';

function folderWith(files: Record<string, string | object>, copied: string[] = []) {
  const folder = scratchFolder();
  for (const path of copied) cpSync(path, join(folder, path), { recursive: true });
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    const text = typeof content === 'string' ? content : JSON.stringify(content);
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

test('Node counts as new enough from 22.14 and 23.6', () => {
  const tooOld = ['v20.20.2', '22.9.0', '22.12.0', '22.13.1', '23.5.0', ''];
  const newEnough = ['22.14.0', '23.6.0', 'v24.0.0\n'];
  expect([...tooOld, ...newEnough].filter(isNewEnough)).toEqual(newEnough);
});

test('the SDK refuses a Node on which SQLite would crash', async () => {
  const onOldNode = `Object.defineProperty(process.versions, 'napi', { value: '9' });
    import('./dist/index.js').catch((error) => console.log(error.message));`;
  const { stdout } = await execa(process.execPath, ['-e', onOldNode]);
  expect(stdout).toMatch(/^Toll Harness needs Node 22\.14 or newer/);
});

test('packages are stale when one is missing or differs, unless it is optional and absent', () => {
  const packages = {
    '': { version: '0.1.0' },
    'node_modules/a': { version: '1.0.0' },
    'node_modules/b': { version: '1.0.0', optional: true },
  };
  const isCurrent = (installed: object) =>
    packagesAreCurrent(
      folderWith({
        'package-lock.json': { packages },
        'node_modules/.package-lock.json': { packages: installed },
      }),
    );
  expect(isCurrent({ 'node_modules/a': { version: '1.0.0' } })).toBe(true);
  expect(isCurrent({ 'node_modules/a': { version: '0.9.0' } })).toBe(false);
  expect(isCurrent({})).toBe(false);
  expect(packagesAreCurrent(folderWith({ 'package-lock.json': { packages } }))).toBe(false);
});

test('a node_modules that belongs to another checkout is never reinstalled', async () => {
  const theirs = folderWith({ 'their-package/index.js': '' });
  const checkout = folderWith({}, ['bin', 'scripts', 'package.json', 'package-lock.json']);
  symlinkSync(theirs, join(checkout, 'node_modules'), 'junction');

  const { stderr } = await execaNode('scripts/toolchain.js', ['prepack'], { cwd: checkout });

  expect(stderr).toContain('node_modules is a link');
  expect(existsSync(join(theirs, 'their-package/index.js'))).toBe(true);
});

test('the launcher of an unbuilt checkout says how to build it', async () => {
  const checkout = folderWith({}, ['bin', 'package.json']);
  const launch = await execaNode('bin/toll-harness.js', { cwd: checkout, reject: false });
  expect(launch).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('npm run build') });
});

test.skipIf(process.platform === 'win32')(
  'a command that was handed over gets the stop signal and decides the exit code',
  async () => {
    const cwd = folderWith(
      {
        'parent.js': `import { handOver } from './bin/node-runtime.js';
          handOver(process.execPath, ['child.js']);`,
        'child.js': `process.on('SIGTERM', () => process.exit(7));
          process.stdin.resume();
          console.log('ready');`,
      },
      ['bin', 'package.json'],
    );
    const parent = execa(process.execPath, ['parent.js'], { cwd, reject: false });
    await once(parent.stdout, 'data');
    parent.kill('SIGTERM');
    expect((await parent).exitCode).toBe(7);
  },
);

test('the import rules refuse each wrong direction and allow the right ones', async () => {
  const imports = (...paths: string[]) => paths.map((path) => `import '${path}';`).join('\n');
  const cwd = folderWith(
    {
      'src-shared/ok.ts': '',
      'src-shared/bad.ts': imports('node:fs', '../src-main/runtime/ok.ts'),
      'src-renderer/bad.ts': imports('../src-main/host/ok.ts'),
      'src-main/runtime/ok.ts': imports('../../src-shared/ok.ts'),
      'src-main/runtime/bad.ts': imports('../store/ok.ts'),
      'src-main/store/ok.ts': imports('../runtime/ok.ts'),
      'src-main/bench/ok.ts': '',
      'src-main/bench/bad.ts': imports('../store/ok.ts', 'better-sqlite3'),
      'src-main/practice/bad.ts': imports('../bench/ok.ts'),
      'src-main/market/index.ts': imports('../bench/ok.ts', '../store/ok.ts', './inner.ts'),
      'src-main/market/inner.ts': '',
      'src-main/market/worker/ok.ts': '',
      'src-main/market/items/bad.ts': imports('../worker/ok.ts'),
      'src-main/audit/bad.ts': imports('./cycle.ts', '../market/inner.ts'),
      'src-main/audit/cycle.ts': imports('./bad.ts'),
      'src-main/host/ok.ts': imports('../market/index.ts', '../store/ok.ts'),
      'src-main/host/bad.ts': imports('../cli/ok.ts', 'electron'),
      'src-main/api/ok.ts': imports('../host/ok.ts'),
      'src-main/cli/ok.ts': imports('../api/ok.ts'),
      'src-main/cli/bad.ts': imports('../host/ok.ts', 'vite'),
      'src-main/desktop/ok.ts': imports('electron', '../api/ok.ts'),
      'src-main/unplaced/bad.ts': imports('../../src-shared/ok.ts'),
      'src-main/index.ts': imports('./host/ok.ts', './market/index.ts'),
    },
    ['package.json', '.dependency-cruiser.js'],
  );
  symlinkSync(resolve('node_modules'), join(cwd, 'node_modules'), 'junction');

  const sources = ['src-main', 'src-shared', 'src-renderer'];
  const { stdout } = await execa('depcruise', ['-T', 'json', ...sources], {
    cwd,
    preferLocal: true,
  });

  const found = JSON.parse(stdout).summary.violations.map(
    ({ from, rule }) => `${from} ${rule.name}`,
  );
  expect(found.filter((line) => line.includes('.ts ')).sort()).toEqual([
    'src-main/audit/bad.ts no-cycles',
    'src-main/audit/bad.ts through-the-entry',
    'src-main/bench/bad.ts parts-stay-apart',
    'src-main/bench/bad.ts sqlite-only-in-stores',
    'src-main/cli/bad.ts fronts-use-the-api',
    'src-main/cli/bad.ts no-development-packages-at-run-time',
    'src-main/host/bad.ts electron-only-in-desktop',
    'src-main/host/bad.ts layers-point-down',
    'src-main/market/items/bad.ts lines-stay-apart',
    'src-main/practice/bad.ts practice-stands-alone',
    'src-main/runtime/bad.ts layers-point-down',
    'src-main/unplaced/bad.ts every-folder-has-a-layer',
    'src-renderer/bad.ts renderer-imports-only-shared',
    'src-shared/bad.ts no-node-in-the-window',
    'src-shared/bad.ts shared-stands-alone',
  ]);
  expect(found).toContain('src-main/host no-folder-cycles');
});
