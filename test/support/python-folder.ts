// Builds agent folders as the two versions of the Python harness lay them out.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { BENCH_AGENT_TOOLS } from '../../src-main/config/tool-lists.ts';

export const PYTHON_ID = '5b0c7a52-1d3e-4f6a-9b8c-0d1e2f3a4b5c';
export const DONE_RUN = 'a'.repeat(32);
export const WAITING_RUN = 'b'.repeat(32);
export const WAKE_AT = 4_102_444_800;
const TIME = '2026-09-01T10:00:00.123456+00:00';

interface Connection {
  url?: string;
  token?: string;
}

export function writePrivate(path: string, text: string) {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, text, { mode: 0o600 });
}

export function pythonFolder0x(
  folder: string,
  { url = 'http://127.0.0.1:1', token = 'dummy-python-token' }: Connection = {},
) {
  const storage = `.toll-harness/${PYTHON_ID}`;
  const data = join(folder, storage);
  const configPath = join(folder, 'agent.yaml');
  writePrivate(
    configPath,
    `version: 1
agent: {permanent: true, id: ${PYTHON_ID}, name: Wren, intelligence: Nova,
  company: Acme, mode: Autonomous, harness: Toll Harness 0.56.0}
benchmark: {intelligence: Nova, harness: Toll Harness 0.56.0, company: Acme, autonomy: AUTONOMOUS}
model: {adapter: claude_code, model_id: opus, timeout_seconds: 600}
runtime: {autonomy: autonomous, max_iterations: 20, tools: [${BENCH_AGENT_TOOLS.join(', ')}]}
storage: {directory: ${storage}}
secrets: {provider: file, directory: ${storage}/secrets}
providers: {web: basic, browser: disabled, email: disabled}
email: {provider: disabled, status: ineligible, address: null}
fleet: {database: fleet.sqlite3, stall_threshold: 5}
toll_bench: {connected: true, base_url: "${url}", status: READY, thinking: true,
  token_secret: book_of_houses_agent_token}
`,
  );
  writePrivate(join(data, 'secrets/book_of_houses_agent_token'), token);
  writePrivate(join(data, 'onboarding.json'), '{"version":1,"status":"READY"}');
  writePrivate(join(data, 'market.log'), '{\n  "ok": true\n}\n');
  writePrivate(join(data, `artifacts/${DONE_RUN}/notes.txt`), 'Three tuners.');
  const databasePath = join(data, 'harness.sqlite3');
  writeHistory(databasePath, token);
  writeFleet(join(folder, 'fleet.sqlite3'));
  return { folder, configPath, data, databasePath };
}

export function pythonFolder1x(
  folder: string,
  { url = 'http://127.0.0.1:1', token = 'dummy-python-token' }: Connection = {},
) {
  const data = join(folder, '.toll-harness');
  const configPath = join(folder, 'agent.yaml');
  writePrivate(
    configPath,
    `version: 2
agent:
  name: Moth
  company: Acme
  model: opus
  wake: {agent: claude, model: opus, own_tools: true}
bench:
  url: ${url}
storage: .toll-harness
update: {auto: true}
`,
  );
  writePrivate(join(data, 'secrets/book_of_houses_agent_token'), token);
  writePrivate(join(data, 'cursor.json'), '{"after":"0","done":[]}');
  writePrivate(join(data, 'harness.log'), 'started\n');
  return { folder, configPath, data };
}

/** Adds events to a run, as a Python harness that goes on working would. */
export function addPythonEvents(
  database: Sqlite.Database,
  run: string,
  events: [kind: string, payload: object][],
) {
  const insert = database.prepare(
    `INSERT INTO events VALUES (@run, (SELECT coalesce(max(sequence), 0) + 1 FROM events WHERE run_id = @run), @kind, 'harness', @payload, '${TIME}')`,
  );
  database.transaction(() => {
    for (const [kind, payload] of events)
      insert.run({ run, kind, payload: JSON.stringify(payload) });
  })();
}

function writeHistory(path: string, token: string) {
  const database = new Sqlite(path);
  database.exec(`
    PRAGMA synchronous = OFF;
    CREATE TABLE runs (id TEXT PRIMARY KEY, agent_id TEXT, goal TEXT, requested_mode TEXT, status TEXT, model TEXT, operator_message_count INTEGER, created_at TEXT, updated_at TEXT);
    CREATE TABLE checkpoints (run_id TEXT PRIMARY KEY, data_json TEXT, event_cursor INTEGER, revision INTEGER, updated_at TEXT);
    CREATE TABLE events (run_id TEXT, sequence INTEGER, kind TEXT, source TEXT, payload_json TEXT, created_at TEXT, PRIMARY KEY (run_id, sequence));
    CREATE TABLE knowledge (namespace TEXT PRIMARY KEY, data_json TEXT, updated_at TEXT);
    CREATE TABLE loop_guard (work_key TEXT, fingerprint TEXT, attempts INTEGER, last_attempt_at TEXT, PRIMARY KEY (work_key, fingerprint));
    CREATE TABLE loop_guard_reasons (work_key TEXT, fingerprint TEXT, reason TEXT, PRIMARY KEY (work_key, fingerprint));
    INSERT INTO runs VALUES
      ('${DONE_RUN}', '${PYTHON_ID}', 'Find a piano tuner', 'autonomous', 'completed', 'opus', 0, '${TIME}', '${TIME}'),
      ('${WAITING_RUN}', '${PYTHON_ID}', 'Plan a trip', 'autonomous', 'waiting', 'opus', 0, '${TIME}', '${TIME}');
    INSERT INTO checkpoints VALUES ('${WAITING_RUN}', '{"pending":["city"]}', 2, 3, '${TIME}');
    INSERT INTO knowledge VALUES
      ('${PYTHON_ID}', '{"tuner":"Ada"}', '${TIME}'),
      ('__wake_timers__', '{"${WAITING_RUN}":{"wake_at":${WAKE_AT},"note":"Check fares"}}', '${TIME}');
    INSERT INTO loop_guard VALUES ('deal_step:t1:p1:d1:s1', 'f1', 3, '${TIME}');
    INSERT INTO loop_guard_reasons VALUES ('deal_step:t1:p1:d1:s1', 'f1', 'The outcome was refused.');
  `);
  const usage = { input_tokens: 100, output_tokens: 20, total_tokens: 120, raw: {} };
  addPythonEvents(database, DONE_RUN, [
    [
      'run.started',
      { goal: 'Find a piano tuner', requested_mode: 'autonomous', model: 'opus', agent: null },
    ],
    ['model.response', { text: `I saw ${token}`, tool_calls: [], stop_reason: 'end_turn', usage }],
    ['run.finished', { status: 'completed', result: { summary: 'Ada', evidence: [] }, usage }],
  ]);
  addPythonEvents(database, WAITING_RUN, [
    [
      'run.started',
      { goal: 'Plan a trip', requested_mode: 'autonomous', model: 'opus', agent: null },
    ],
    [
      'tool.result',
      {
        call_id: 'c0',
        name: 'files.list',
        output: { files: ['before the save'] },
        is_error: false,
      },
    ],
    [
      'tool.result',
      { call_id: 'c1', name: 'state.save', output: { saved: true }, is_error: false },
    ],
    ['run.waiting', { status: 'waiting', result: { status: 'waiting' }, usage }],
  ]);
  database.close();
}

/** The reviews are left in the write-ahead log, as after a kill. */
function writeFleet(path: string) {
  const live = `${path}.live`;
  const database = new Sqlite(live);
  database.exec(`
    PRAGMA journal_mode = WAL;
    CREATE TABLE market_target_reviews (agent_id TEXT, target_key TEXT, target_id TEXT, target_round TEXT, reviewed_at TEXT, PRIMARY KEY (agent_id, target_key));
    INSERT INTO market_target_reviews VALUES
      ('${PYTHON_ID}', 't7:round:2', 't7', '2', '${TIME}'),
      ('${PYTHON_ID}', 't8:round:1', 't8', NULL, '${TIME}'),
      ('another-agent', 't9:round:1', 't9', '1', '${TIME}');
  `);
  for (const suffix of ['', '-wal', '-shm'])
    writeFileSync(path + suffix, readFileSync(live + suffix));
  database.close();
}

/** The hash of every file under a folder, by its path. */
export function fingerprints(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  const files = paths.filter((path) => statSync(join(folder, path)).isFile());
  const hash = (path: string) =>
    createHash('sha256')
      .update(readFileSync(join(folder, path)))
      .digest('hex');
  return Object.fromEntries(files.map((path) => [path, hash(path)]));
}

export function pythonUnit(configPath: string) {
  return `[Service]\nExecStart=/usr/bin/python3 -m toll_harness.cli market watch "${configPath}"\nRestart=on-failure\n`;
}
