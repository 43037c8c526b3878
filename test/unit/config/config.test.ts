import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { joinCommandLine, splitCommandLine } from '../../../src-main/config/command-line.ts';
import { loadAgentConfig } from '../../../src-main/config/load.ts';
import { saveAgentConfig } from '../../../src-main/config/save.ts';
import { pythonFolder0x, pythonFolder1x } from '../../support/python-folder.ts';
import { scratchFolder } from '../../support/scratch.ts';

const CLEAN = `version: 1
agent:
  id: a1
  name: Zoë
  intelligence: Nova
  company: Acme
  mode: Supported # until it has proved itself
  harness: Toll Harness 0.56.0
model:
  adapter: external
  command: [node, my model.js]
runtime:
  max_iterations: 30
  tools: [state.save, result.complete]
providers:
  web: disabled
  browser_headless: false
`;

function fileWith(content: string | Buffer) {
  const path = join(scratchFolder(), 'agent.yaml');
  writeFileSync(path, content);
  return path;
}
const load = (content: string | Buffer) => loadAgentConfig(fileWith(content));

describe('a file as people save it', () => {
  test.each<[string, string | Buffer]>([
    ['a byte-order mark', `\ufeff${CLEAN}`],
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['UTF-16 from Notepad', Buffer.from(`\ufeff${CLEAN.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le').swap16()],
    ['UTF-16 with no mark', Buffer.from(CLEAN, 'utf16le')],
    ['Windows-1252', Buffer.from(CLEAN, 'latin1')],
    ['no-break spaces as indent', CLEAN.replaceAll('\n  ', '\n\u00a0\u00a0')],
    ['no-break spaces after keys', CLEAN.replaceAll(': ', ':\u00a0')],
    ['a code fence', `\`\`\`yaml\n${CLEAN}\`\`\`\n`],
    ['a lower-case mode', CLEAN.replace('Supported', 'supported')],
    ['quoted numbers', CLEAN.replace('30', '"30"').replace('version: 1', "version: '1'")],
    ['a command as one string', CLEAN.replace('[node, my model.js]', 'node "my model.js"')],
    [
      'tools on one line',
      CLEAN.replace('[state.save, result.complete]', 'state.save, result.complete'),
    ],
    ['YAML 1.1 switches', CLEAN.replace('web: disabled', 'web: off').replace('false', 'no')],
    [
      'nulls and blank sections',
      `${CLEAN}email: {address: null}\nstrategy:\nfleet: {open_bid_limit: ''}\n`,
    ],
    [
      'a section as a switch, and a limit of 0',
      `${CLEAN}learning: off\nworker: true\nfleet: {open_bid_limit: 0}\n`,
    ],
    ['unknown keys', `${CLEAN}mine: {a: 1}\n`],
  ])('%s loads like a clean one', (_name, content) => {
    expect(load(content)).toEqual(load(CLEAN));
  });

  test('the clean one means what it says', () => {
    expect(load(CLEAN)).toMatchObject({
      agent: { name: 'Zoë', mode: 'Supported' },
      model: { command: ['node', 'my model.js'] },
      runtime: { autonomy: 'supported', max_iterations: 30 },
      providers: { browser_headless: false },
    });
  });

  test('~ is the home folder, and a number meant as text keeps its spelling', () => {
    const config = load(
      'version: 1\nmodel: {adapter: openai, model_id: 4.10}\nstorage: {directory: ~/data}',
    );
    expect(config.storage.directory).toBe(join(homedir(), 'data'));
    expect(config.model.model_id).toBe('4.10');
  });
});

describe('a file that cannot be used', () => {
  const bomb = Array.from(
    { length: 12 },
    (_, n) => `k${n}: &k${n} [${Array(9).fill(n ? `*k${n - 1}` : 'x')}]`,
  ).join('\n');
  test.each(
    [
      [
        CLEAN.replace('30', 'many'),
        'line 13: runtime.max_iterations is "many". Make it a plain number',
      ],
      [CLEAN.replace('30', '1,500'), 'line 13: runtime.max_iterations is "1,500"'],
      [
        CLEAN.replace('external', 'llama'),
        'line 10: model.adapter is "llama". Make it one of: claude_code',
      ],
      [
        CLEAN.replace('state.save', 'state.safe'),
        'line 14: runtime.tools[0] names "state.safe", which is not a tool. Use one of: state.load',
      ],
      [CLEAN.replace('  company: Acme\n', ''), 'line 2: agent.company is missing'],
      [CLEAN.replace('version: 1', 'version: 3'), 'line 1: version is 3'],
      [CLEAN.replace('version: 1', ''), 'version is missing'],
      [
        CLEAN.replace('runtime:', 'runtime:\n  autonomy: autonomous'),
        'line 13: runtime.autonomy is "autonomous" while agent.mode',
      ],
      [
        CLEAN.replace('runtime:', 'runtime:\n  max_iterations: 5'),
        'line 14: max_iterations is given twice',
      ],
      [CLEAN.replace('[node, my model.js]', 'cat | llm'), 'line 11: model.command holds "|"'],
      [
        CLEAN.replace('[node, my model.js]', `node "model.js`),
        'line 11: model.command has a " that is never closed',
      ],
      [CLEAN.replace('  name', '\tname'), 'line 4: this is not valid YAML'],
      [
        `${CLEAN}controls: {spend: {day_usd: -1}}`,
        'line 18: controls.spend.day_usd is -1. Make it at least 0',
      ],
      [
        `${CLEAN}controls: {tools: {shell: deny}}`,
        'controls.tools.shell names "shell", which is not a tool',
      ],
      [
        `${CLEAN.replace('Supported', 'Autonomous')}controls: {tools: {outside: ask}}`,
        'an Autonomous agent asks nobody',
      ],
      [`${CLEAN}mcp: {servers: {files: {}}}`, 'mcp.servers.files needs either a command or a url'],
      [
        `${CLEAN}toll_bench: {base_url: bookofhouses.com}`,
        'toll_bench.base_url is not a web address',
      ],
      ['version: 1\nmodel: {adapter: openai}', 'line 2: model.model_id is missing'],
      ['version: 2\nagent: {wake: {agent: hal}}', 'line 2: agent.wake.agent is "hal"'],
      ['version: 2\nagent: {command: cat}\nbench: {url: nope}', 'line 3: bench.url is not a web'],
      ['version: 2\nagent: {command: cat}\nstorage: [1]', 'line 3: storage is a list'],
      ['', 'it holds no settings'],
      [`${CLEAN}${bomb}`, 'aliases (*name) expand too far'],
      [`${CLEAN}loop: &a [*a]`, 'aliases (*name) expand too far'],
      [`${CLEAN}#${'x'.repeat(1024 * 1024)}`, 'larger than 1 MiB'],
    ].map(([content, sentence]) => ({ content: content!, sentence: sentence! })),
  )('says: $sentence', ({ content, sentence }) => {
    const path = fileWith(content);
    expect(() => loadAgentConfig(path)).toThrow(sentence);
    expect(() => loadAgentConfig(path)).toThrow(new RegExp(`^${path}[^\\n]*$`));
  });

  test('a key pasted where its name belongs is refused without being shown', () => {
    const key = `sk-ant-${'x'.repeat(40)}`;
    const loading = () => load(`version: 1\nmodel: {adapter: anthropic, api_key_secret: ${key}}`);
    expect(loading).toThrow('must be the name of a stored secret');
    expect(loading).not.toThrow(key);
  });

  test('whatever a value is, the file loads or gets one line', async () => {
    const keys = [
      'agent',
      'model',
      'runtime',
      'storage',
      'controls',
      'mcp',
      'toll_bench',
      'bench',
      'items',
    ];
    const path = fileWith('');
    await fc.assert(
      fc.property(
        fc.constantFrom(1, 2),
        fc.dictionary(fc.constantFrom(...keys), fc.jsonValue()),
        (version, sections) => {
          writeFileSync(path, JSON.stringify({ version, ...sections }));
          try {
            loadAgentConfig(path);
          } catch (error) {
            expect(error).toMatchObject({
              name: 'InputError',
              message: expect.not.stringContaining('\n'),
            });
          }
        },
      ),
    );
  });
});

describe("the Python harness's files", () => {
  test('0.x loads with no brand, on the attention line', () => {
    const config = loadAgentConfig(pythonFolder0x(scratchFolder()).folder);
    expect(config.agent?.intelligence_brand).toBeUndefined();
    expect(config.toll_bench).toMatchObject({ connected: true, line: 'attention' });
  });

  test('1.x loads on the item line, with its wake as a rail', () => {
    expect(loadAgentConfig(pythonFolder1x(scratchFolder()).configPath)).toMatchObject({
      version: 2,
      agent: { name: 'Moth', company: 'Acme' },
      model: { adapter: 'claude_code', model_id: 'opus', timeout_seconds: 1800 },
      toll_bench: { connected: true, line: 'items', base_url: 'http://127.0.0.1:1' },
    });
  });

  test('agent.command answers items itself, one at a time', () => {
    const { items } = load(
      'version: 2\nagent: {command: python3 answer.py, time_limit_minutes: "5"}',
    );
    expect(items).toMatchObject({
      command: ['python3', 'answer.py'],
      at_once: 1,
      time_limit_minutes: 5,
    });
  });
});

describe('saving', () => {
  test('keeps comments and unknown keys, and stays private', () => {
    const path = fileWith(`# My agent\n${CLEAN}mine: {a: 1} # keep\n`);
    saveAgentConfig(path, {
      agent: { mode: 'Autonomous', name: 'no' },
      providers: { web: null },
      controls: { spend: { day_usd: 5 } },
    });
    const text = readFileSync(path, 'utf8');
    for (const kept of ['# My agent', 'mine: {a: 1} # keep', 'mode: Autonomous # until'])
      expect(text).toContain(kept);
    expect(parse(text, { version: '1.1' })).toMatchObject({
      agent: { name: 'no' },
      controls: { spend: { day_usd: 5 } },
    });
    expect(text).not.toContain('web:');
    if (process.platform !== 'win32') expect(statSync(path).mode & 0o777).toBe(0o600);
  });

  test('changes every copy of the mode together', () => {
    const { configPath } = pythonFolder0x(scratchFolder());
    saveAgentConfig(configPath, { agent: { mode: 'Supported' } });
    expect(parse(readFileSync(configPath, 'utf8'))).toMatchObject({
      runtime: { autonomy: 'supported' },
      benchmark: { autonomy: 'SUPPORTED' },
    });
  });

  test('leaves a version 2 file one that Python 1.x still knows', () => {
    const { configPath } = pythonFolder1x(scratchFolder());
    const { agent } = loadAgentConfig(configPath);
    const saved = saveAgentConfig(configPath, {
      toll_bench: { line: 'attention' },
      model: { adapter: 'codex' },
    });
    expect(saved).toMatchObject({
      agent: { id: agent?.id },
      toll_bench: { line: 'attention' },
      model: { adapter: 'codex' },
    });
    expect(readFileSync(configPath, 'utf8')).not.toContain('toll_bench');
  });

  test('writes nothing that would not load', () => {
    const path = fileWith(CLEAN);
    expect(() => saveAgentConfig(path, { controls: { spend: { day_usd: -2 } } })).toThrow(
      'day_usd',
    );
    expect(readFileSync(path, 'utf8')).toBe(CLEAN);
  });
});

test('a command splits as in a shell, keeps Windows paths, and joins back', () => {
  const words = splitCommandLine(
    String.raw`C:\tools\llm.exe --system="be brief" 'it''s' a\ b "" "say \"hi\""`,
  );
  expect(words).toEqual([
    String.raw`C:\tools\llm.exe`,
    '--system=be brief',
    'its',
    'a b',
    '',
    'say "hi"',
  ]);
  expect(splitCommandLine(joinCommandLine(words))).toEqual(words);
});
