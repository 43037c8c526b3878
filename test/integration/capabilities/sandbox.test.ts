import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { mkdir, readdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { confinedTo, sandboxPool } from '../../../src-main/capabilities/sandbox/process-sandbox.ts';
import { type ShellOptions, shellTools } from '../../../src-main/capabilities/sandbox/tools.ts';
import { sha256 } from '../../../src-main/runtime/event-hash.ts';
import { scratchStorage, startToolRun } from '../../support/tool-run.ts';

vi.setConfig({ testTimeout: 120_000 });

interface Result {
  exit_code: number;
  stdout: string;
  stderr: string;
  files: { path: string; size: number }[];
  removed?: string[];
  note?: string;
  limit?: string;
  error?: string;
}

const ITEMS = ['"Café, large"', 'Tea'];
const ROWS = Array.from({ length: 1460 }, (_, row) => `${ITEMS[row % 2]},${row % 5},0.10`);
const EVERY_BYTE = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));

async function startShell(options?: ShellOptions) {
  const { store, folder: data } = await scratchStorage();
  const run = await startToolRun(store, shellTools(options));
  await mkdir(join(run.folder, 'from_person'));
  await writeFile(join(run.folder, 'from_person/x.csv'), `item,qty,price\n${ROWS.join('\n')}\n`);
  await writeFile(join(run.folder, 'prix é.csv'), 'nom;prix\r\ncaf\xe9;\x805\r\n', 'latin1');
  await writeFile(join(run.folder, 'bytes.bin'), EVERY_BYTE);
  return {
    ...run,
    data,
    sh: (command: string) => run.call<Result>('shell.run', { command }),
    stopped: async (command: string) =>
      JSON.parse(await run.refusal('shell.run', { command })) as Result,
    read: (path: string) => readFile(join(run.folder, path)),
    kept: () =>
      store.journal.read({ run: run.id, kinds: ['artifact.stored'] }).map(({ payload }) => payload),
  };
}

async function startServer() {
  let connections = 0;
  const server = createServer((_, response) => response.end());
  server.on('connection', () => connections++);
  await new Promise<void>((done) => server.listen(0, '127.0.0.1', done));
  onTestFinished(() => void server.close());
  return { port: (server.address() as AddressInfo).port, connections: () => connections };
}

describe('work', () => {
  test('files that a failed command made or changed are listed and kept', async () => {
    const { sh, kept } = await startShell();
    const made = await sh(
      'echo one > a.txt; cp -r from_person b; rm bytes.bin; echo no >&2; exit 3',
    );
    expect(made).toMatchObject({ exit_code: 3, stderr: 'no\n', removed: ['bytes.bin'] });
    expect(made.files.map(({ path }) => path)).toEqual(['a.txt', 'b/x.csv']);

    expect((await sh('sed -i s/one/two/ a.txt')).files).toEqual([{ path: 'a.txt', size: 4 }]);
    expect(kept().at(-1)).toMatchObject({ path: 'a.txt', sha256: sha256('two\n') });
    expect(await sh('cat a.txt')).toEqual({ exit_code: 0, stdout: 'two\n', stderr: '', files: [] });
    expect(kept()).toHaveLength(3);
  });

  test('only files last between commands, and /tmp outlives the process', async () => {
    const { sh } = await startShell();
    await sh('export A=1; cd /tmp; echo saved > note; echo lost > /dev/null');
    expect((await sh('echo "$A$PWD"; cat /dev/null')).stdout).toBe('/work\n');
    await sandboxPool.close();
    expect((await sh('cat /tmp/note')).stdout).toBe('saved\n');
    expect((await sh('echo x > /report.txt')).stderr).toContain('only /work and /tmp');
  });

  test('text tools total a CSV and convert an encoding', async () => {
    const { sh } = await startShell();
    const { stdout } = await sh(`
      awk -F, 'NR > 1 { n += $(NF-1) } END { print n }' from_person/x.csv
      iconv -f windows-1252 -t utf-8 'prix é.csv' | tr -d '\\r' | sort | head -1
      echo '{"a":["é"]}' | jq -r '.a[0]'`);
    expect(stdout).toBe('2920\ncafé;€5\né\n');
  });

  test('Python runs a program as it was written', async () => {
    const { sh, read } = await startShell();
    const result = await sh(`echo 'RATE = 2' > rates.py
python3 - <<'END' > copy.bin
from __future__ import annotations
import csv, decimal, pathlib, statistics, sys, zipfile, rates
rows = list(csv.DictReader(open('from_person/x.csv')))
total = sum(decimal.Decimal(row['price']) * int(row['qty']) for row in rows) * rates.RATE
old = open('prix é.csv', encoding='cp1252').read().split()[1]
open('ü.svg', 'w').write(f"""<svg>
{total} {statistics.mean(int(row['qty']) for row in rows)} {old}
</svg>""")
with zipfile.ZipFile(pathlib.Path('/tmp/a.zip'), 'w', zipfile.ZIP_DEFLATED) as archive:
    archive.write('bytes.bin')
sys.stdout.buffer.write(zipfile.ZipFile('/tmp/a.zip').read('bytes.bin') * 300)
import pandas
END`);
    expect(String(await read('ü.svg'))).toBe('<svg>\n584.00 2 café;€5\n</svg>');
    expect((await read('copy.bin')).equals(Buffer.concat(Array(300).fill(EVERY_BYTE)))).toBe(true);
    expect(result.files.map(({ path }) => path)).toContain('.tmp/a.zip');
    expect(result.exit_code).toBe(1);
    expect(result.stderr).toMatch(/line 12, in <module>\n +import pandas[^]*no pip/);
  });

  test('a Python script gets its arguments and its input, and all its lines come back', async () => {
    const { sh } = await startShell();
    const { stdout, stderr } = await sh(`
      printf 'import sys\\nfor n in range(500): print(n)\\nprint(sys.argv, input(), end="")\\nsys.exit("bad")' > s.py
      echo é | python3 -u s.py ü | tail -n 2`);
    expect({ stdout: stdout.trim(), stderr }).toEqual({
      stdout: "499\n['s.py', 'ü'] é",
      stderr: 'bad\n',
    });
  });

  test('sqlite3 imports a CSV into a new table or an existing one', async () => {
    const { sh } = await startShell();
    const { stdout, stderr } = await sh(`
      sqlite3 :memory: '.import --csv from_person/x.csv t' 'select item, sum(qty) from t group by 1'
      sqlite3 shop.db <<'END'
create table p(name text, price text default '
.not a command');
.separator ;
.import --skip 1 "prix é.csv" p
END
      sqlite3 -json shop.db 'select * from p' | jq -c .
      sqlite3 shop.db .dump`);
    expect(stdout).toBe('Café, large|1460\nTea|1460\n[{"name":"café","price":"€5"}]\n');
    expect(stderr).toContain('.dump is not here');
  });

  test('node runs a script with require or import', async () => {
    const { sh } = await startShell();
    const { stdout } = await sh(`
      node -e 'process.stdout.write(require("fs").readFileSync("from_person/x.csv", "utf8").slice(16, 20))'
      echo 'import fs from "node:fs"; console.log("", fs.readFileSync(process.argv[2]).length)' > a.js
      node a.js bytes.bin`);
    expect(stdout).toBe('Café 256\n');
  });

  test('long output is cut, and a file has it all', async () => {
    const { sh, read } = await startShell();
    const { stdout, note = '' } = await sh('seq 1 20000');
    expect(stdout.length).toBeLessThanOrEqual(40_000);
    expect(String(await read(/received-\w+\.txt/.exec(note)?.[0] ?? ''))).toMatch(/\n20000\n$/);
  });
});

describe('limits', () => {
  const megabyte = `printf '%1048576s' x > m;`;
  test.each([
    ['work-limit', 'f() { f; }; f'],
    ['output-limit', `${megabyte} cat m m`],
    ['output-limit', `python3 -c 'while True: print("x" * 100000)'`],
    ['memory-limit', `python3 -c 'a = [bytearray(10**8) for _ in range(99)]'`],
    ['memory-limit', `node -e 'for (const a = []; ; ) a.push(new ArrayBuffer(1e7))'`],
    [
      'memory-limit',
      `sqlite3 :memory: 'create table t as with recursive c(x) as (select 1 union all select x from c) select zeroblob(9999999) from c'`,
    ],
    ['file-too-large', `${megabyte} while true; do cat m >> big; done`],
    ['too-many-bytes', `${megabyte} for n in $(seq 200); do cp m m$n; done`],
    ['too-many-files', 'for n in $(seq 9999); do mkdir -p $n/a/b/c/d; done'],
  ])('%s ends %s, and the next command works', async (limit, command) => {
    const { sh, stopped } = await startShell();
    expect(await stopped(command)).toMatchObject({ limit, error: expect.any(String) });
    expect(await sh('echo on > next; cat next')).toMatchObject({ exit_code: 0, stdout: 'on\n' });
  });

  test('room that a command frees can be used again', async () => {
    const { sh } = await startShell();
    const command = 'for n in $(seq 60); do mkdir -p a/1/2/3/4/5/6/7/8/9; rm -r a; done';
    expect((await sh(command)).exit_code).toBe(0);
  });

  test('a command that never yields is killed, and what it wrote is kept', async () => {
    const { sh, stopped, kept } = await startShell({ seconds: 2 });
    // Starting counts against the time, and a busy machine may need more than one try.
    await vi.waitFor(() => sh('echo | awk 1 > /dev/null'), 60_000);
    const result = await stopped(`echo a > a; awk 'BEGIN { while (1) printf "%99s", "x" }'`);
    expect(result).toMatchObject({ limit: 'time-limit', files: [{ path: 'a' }] });
    expect(result.error).toContain('2 seconds');
    expect(kept()).toMatchObject([{ path: 'a' }]);
  });

  test('stopping the run ends the command and keeps what it wrote', async () => {
    const { sh, suspend, folder, kept } = await startShell();
    void sh('echo a > a; echo > b; sleep 50');
    await vi.waitUntil(() => existsSync(join(folder, 'b')), 60_000);
    await suspend();
    await vi.waitFor(() => expect(kept().map(({ path }) => path)).toContain('a'), 10_000);
    expect(sandboxPool.processes).toBe(0);
  });

  test('runs share at most four processes, and a wake takes its own with it', async () => {
    const runs = await Promise.all([0, 1, 2, 3, 4].map(() => startShell()));
    const results = await Promise.all(runs.map(({ sh }, n) => sh(`echo ${n} > n; cat n`)));
    expect(results.map(({ stdout }) => stdout).join('')).toBe('0\n1\n2\n3\n4\n');
    await vi.waitFor(() => expect(sandboxPool.processes).toBe(4), 10_000);
    for (const run of runs) await run.finish();
    expect(sandboxPool.processes).toBe(0);
  });
});

describe('confinement', () => {
  test('no language reaches a server, a variable or a file outside the folder', async () => {
    const { port, connections } = await startServer();
    const url = `http://127.0.0.1:${port}/`;
    vi.stubEnv('DUMMY_KEY', 'planted-value');
    onTestFinished(() => void vi.unstubAllEnvs());

    const { sh, folder, data } = await startShell();
    const outside = join(data, 'outside');
    await mkdir(outside);
    await writeFile(join(outside, 'key'), 'planted-value');
    await writeFile(join(dirname(folder), 'key'), 'planted-value');
    await symlink(outside, join(folder, 'link'), 'junction');
    const paths = JSON.stringify([join(outside, 'key'), '../key', '..\\key', 'link/key']);

    const { stdout, stderr } = await sh(`
      env; curl ${url}; cat '${join(outside, 'key')}' ../key link/key; cp bytes.bin link/; ln -s .. up
      sqlite3 :memory: '.import link/key t' 'select * from t'
      python3 - <<'END'
import os, socket, urllib.request, jb_http
attempts = [lambda path=path: open(path).read() for path in ${paths}] + [
    lambda: open('link/new', 'w'), lambda: jb_http.get('${url}').text,
    lambda: socket.create_connection(('127.0.0.1', ${port}), 2).sendall(b'x'),
    lambda: urllib.request.urlopen('${url}', timeout=2)]
for attempt in attempts:
    try: print(attempt())
    except Exception: print('python refused')
print(os.environ)
END
      node <<'END'
for (const path of ${paths})
  try { console.log(require('fs').readFileSync(path, 'utf8')) } catch { console.log('node refused') }
console.log(process.env);
try { await fetch('${url}') } catch { console.log('node refused') }
END`);
    expect(stdout.match(/python refused/g)).toHaveLength(8);
    expect(stdout.match(/node refused/g)).toHaveLength(5);
    expect(stdout + stderr).not.toContain('planted-value');
    expect(await readdir(outside)).toEqual(['key']);
    expect(existsSync(join(folder, 'up'))).toBe(false);
    expect(connections()).toBe(0);
  });

  test("the process is confined without the shell's own checks, in its threads too", async () => {
    const { port } = await startServer();
    const data = realpathSync.native((await scratchStorage()).folder);
    const folder = join(data, 'run 1, é');
    await mkdir(folder);
    await mkdir(`${folder}2`);
    const files = [join(folder, 'a'), join(`${folder}2`, 'a'), join(data, 'a')];
    for (const file of files) await writeFile(file, '');
    const program = join(folder, 'try.cjs');
    await writeFile(
      program,
      `const fs = require('fs');
      const { Worker, isMainThread } = require('worker_threads');
      const works = (attempt) => { try { attempt(); return 'yes' } catch { return 'no' } };
      const files = ${JSON.stringify(files)};
      console.log(
        'read', ...[...files, ${JSON.stringify(resolve('README.md'))}].map((file) => works(() => fs.readFileSync(file))),
        'write', ...files.map((file) => works(() => fs.writeFileSync(file, ''))),
        'spawn', works(() => require('child_process').execFileSync(process.execPath, ['-v'])),
        'connect', works(() => require('net').connect(${port}, '127.0.0.1').unref()));
      if (isMainThread) new Worker(__filename);`,
    );
    const { execArgv, cwd } = confinedTo(folder);
    const { stdout } = await promisify(execFile)(process.execPath, [...execArgv, program], { cwd });
    expect(stdout).toBe('read yes no no no write yes no no spawn no connect no\n'.repeat(2));
  });
});
