// Runs the examples of docs/sdk.md as a user would: from the packed package, in plain Node.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import manifest from '../../../package.json' with { type: 'json' };
import { answer, callTool, say } from '../../../src-main/rails/scripted.ts';
import { writeAgentFile } from '../../support/agent.ts';
import { sdkExamples } from '../../support/sdk-examples.ts';
import { startStandInModel, type Turn } from '../../support/stand-in-model.ts';

const root = resolve(import.meta.dirname, '../../..');
const project = mkdtempSync(join(tmpdir(), 'toll-sdk-'));
const examples = sdkExamples();

function link(name: string) {
  mkdirSync(dirname(join(project, 'node_modules', name)), { recursive: true });
  symlinkSync(join(root, 'node_modules', name), join(project, 'node_modules', name), 'junction');
}

// Only the declared dependencies are linked in, so that Electron or a missing one cannot be loaded.
beforeAll(async () => {
  expect(existsSync(join(root, 'dist/types')), 'Run `npm run build` first').toBe(true);
  const unbuilt = mkdtempSync(join(project, 'source-'));
  for (const name of ['assets', 'bin', 'dist'])
    cpSync(join(root, name), join(unbuilt, name), { recursive: true });
  writeFileSync(join(unbuilt, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));
  const { stdout: tarball } = await execa('npm', ['pack', '--offline', '--silent'], {
    cwd: unbuilt,
  });
  await execa('tar', ['-xzf', tarball], { cwd: unbuilt });
  for (const name of [...Object.keys(manifest.dependencies), '@types/node']) link(name);
  renameSync(join(unbuilt, 'package'), join(project, 'node_modules', manifest.name));
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  for (const [name, code] of examples) writeFileSync(join(project, name), code);
});
afterAll(() => rmSync(project, { recursive: true, force: true }));

async function runExample(name: string, turns: Turn[] = [], input = '') {
  const model = await startStandInModel(turns);
  onTestFinished(model.close);
  const { stdout } = await execa(process.execPath, ['--experimental-strip-types', name], {
    cwd: project,
    env: model.env,
    input,
  });
  return {
    lines: stdout.split('\n'),
    sent: model.requests.map(({ body }) => JSON.stringify(body)),
  };
}

test('the examples type-check against the published declarations', async () => {
  expect([...examples.keys()]).toEqual([
    'offline.ts',
    'custom-rail.ts',
    'research.ts',
    'coding.ts',
    'harness.ts',
  ]);
  const flags = [
    '--noEmit',
    '--strict',
    '--skipLibCheck',
    '--module',
    'nodenext',
    '--types',
    'node',
  ];
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  const { stdout, exitCode } = await execa(process.execPath, [tsc, ...flags, ...examples.keys()], {
    cwd: project,
    reject: false,
  });
  expect([stdout, exitCode]).toEqual(['', 0]);
});

test('the offline demo', async () => {
  const { lines } = await runExample('offline.ts');
  expect(lines).toEqual(
    expect.arrayContaining(['run.started', 'tool.result', 'run.finished', 'It is 42.']),
  );
});

test('a script that closes nothing still exits, past its timers and its journal', async () => {
  const script = `import { defineAgent, lock, say, scriptedRail, timeout } from 'toll-harness-desktop';
    const controls = { run: [timeout(3600)], model: [lock()] };
    const rail = scriptedRail([say('Bye.')]);
    const run = defineAgent({ name: 'a', rail, controls, directory: 'left-open' }).stream('Go');
    for await (const event of run) break;
    console.log((await run.result).output);`;
  writeFileSync(join(project, 'left-open.ts'), script);
  expect((await runExample('left-open.ts')).lines).toEqual(['Bye.']);
});

test('a custom rail', async () => {
  expect((await runExample('custom-rail.ts')).lines).toEqual(['You said: Hello']);
});

test('the research harness', async () => {
  const report = { answer: 'Twice a year.', sources: ['https://pianos.example/care'] };
  const { lines, sent } = await runExample('research.ts', [
    callTool('researcher', { task: 'Tuning intervals' }),
    say('Most makers say twice a year.'),
    answer(report),
  ]);
  expect(lines).toEqual([JSON.stringify(report)]);
  expect(sent).toEqual([
    expect.stringContaining('write for a first-time owner'),
    expect.stringContaining('web__fetch'),
    expect.stringContaining('Most makers say'),
  ]);
});

test('the coding harness runs only listed programs, and only after a yes', async () => {
  const node = callTool('shell', { program: 'node', args: ['prime.cjs'] });
  const turns = [
    callTool('files.write', { path: 'prime.cjs', content: 'console.log(`prime ${30 - 1}`)' }),
    callTool('shell', { program: 'sh', args: [] }),
    node,
    node,
    say('29'),
  ];
  const { lines, sent } = await runExample('coding.ts', turns, 'n\ny\n');
  expect(lines).toEqual([expect.stringContaining('[y/N]'), expect.stringContaining('[y/N]'), '29']);
  expect(sent.slice(2)).toEqual([
    expect.stringContaining('Invalid arguments for shell'),
    expect.stringContaining('Declined'),
    expect.stringContaining('prime 29'),
  ]);
  expect(sent[3]).not.toContain('prime 29');
});

test('an agent with an agent.yaml', async () => {
  writeAgentFile({}, project);
  expect((await runExample('harness.ts')).lines).toEqual(['completed Not running.']);
});
