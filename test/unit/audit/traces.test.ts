import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  inspectTrace,
  type Policy,
  readTrace,
  recordRun,
  repeatedCalls,
  type RuntimeAdapter,
} from '../../../src-main/audit/traces/index.ts';
import { InputError } from '../../../src-shared/failure.ts';
import { bareTrace, inputOf, jsonLines } from '../../support/audit.ts';
import { scratchFolder } from '../../support/scratch.ts';

const call = (name: string, args: object = {}): [string, object] => [
  'tool.call',
  { name, arguments: args },
];
const result = (status: string): [string, object] => ['tool.result', { status }];
const inspect = (content: string | Buffer, pieceSize?: number) =>
  inspectTrace(inputOf(content, pieceSize));
const findingsOf = async (...events: [string, object][]) =>
  (await inspect(bareTrace(...events))).findings;

const SAMPLE = bareTrace(
  ['run.started', { prompt: 'Café ☕' }],
  call('look'),
  result('ok'),
  call('__proto__'),
  result('error'),
  ['model.message', { message: 'Done' }],
  ['run.finished', { status: 'succeeded' }],
);

describe('reading a trace', () => {
  test('another runtime’s four fields and gaps are enough for a summary', async () => {
    const { summary } = await inspect(SAMPLE);
    expect(JSON.stringify(summary)).toBe(
      '{"run_id":null,"runtime":"other","status":"succeeded","event_count":7,"model_messages":1,"tool_calls":2,"tool_errors":1,"tool_counts":{"__proto__":1,"look":1},"policy_decisions":0,"duration_ms":null}',
    );
  });

  test('a time with no zone is UTC', async () => {
    const times = ['2026-03-08 01:00:00', '2026-03-08T05:00:01.5+02:00'];
    const trace = jsonLines(
      times.map((timestamp, sequence) => ({
        event_type: 'model.message',
        runtime: 'x',
        sequence,
        timestamp,
      })),
    );
    expect((await inspect(trace)).summary).toMatchObject({
      duration_ms: 7_201_500,
      status: 'incomplete',
    });
  });

  test('events come back the same however the file is saved or arrives', async () => {
    const payloads = fc.array(
      fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2, stringUnit: 'grapheme' }), {
        maxKeys: 3,
      }),
      { minLength: 1, maxLength: 5 },
    );
    const saved = fc.record({
      ending: fc.constantFrom('\n', '\r\n', '\r', '\n\n', ' \r\n \r\n'),
      encoding: fc.constantFrom('utf8' as const, 'utf16le' as const),
      mark: fc.constantFrom('', '\ufeff'),
      pieceSize: fc.integer({ min: 1, max: 90 }),
    });
    const property = fc.asyncProperty(
      payloads,
      saved,
      async (given, { ending, encoding, mark, pieceSize }) => {
        const text = bareTrace(
          ...given.map((payload): [string, object] => ['model.message', payload]),
        );
        const read = [];
        for await (const { payload } of readTrace(
          inputOf(Buffer.from(mark + text.replaceAll('\n', ending), encoding), pieceSize),
        ))
          read.push(payload);
        expect(JSON.stringify(read)).toBe(JSON.stringify(given));
      },
    );
    await fc.assert(property, { seed: 8 });
  });

  test('a trace cut anywhere in its last line is read up to there, with a warning', async () => {
    const lastLineAt = SAMPLE.lastIndexOf('\n', SAMPLE.length - 2) + 1;
    for (let end = lastLineAt + 1; end < SAMPLE.length - 1; end++) {
      const { summary, warnings } = await inspect(SAMPLE.slice(0, end));
      expect(summary).toMatchObject({ event_count: 6, status: 'incomplete' });
      expect(warnings).toEqual([expect.stringContaining('line 7: the last line is cut off')]);
    }
  });

  test('Python’s NaN and Infinity read as null, and stay as they are inside text', async () => {
    const line = String.raw`{"event_type":"tool.result","runtime":"py","sequence":0,"payload":{"mean":NaN,"range":[-Infinity,Infinity],"note":"a \"NaN\" \\"}}`;
    const { value } = await readTrace(inputOf(line)).next();
    expect(value.payload).toEqual({ mean: null, range: [null, null], note: 'a "NaN" \\' });
  });

  test('a changed byte gives a result or a plain error, never a crash', async () => {
    const property = fc.asyncProperty(fc.nat(SAMPLE.length - 1), fc.nat(255), async (at, byte) => {
      const bytes = Buffer.from(SAMPLE);
      bytes[at] = byte;
      const outcome = await inspect(bytes).then(
        () => 'read',
        (error) => error,
      );
      expect(outcome === 'read' || outcome instanceof InputError).toBe(true);
    });
    await fc.assert(property, { seed: 8, numRuns: 400 });
  });

  test.each([
    ['{"event_type":', 'stops short'],
    ['hello', 'not a JSON object'],
    ['{"runtime":"other","sequence":1}', 'no "event_type"'],
    ['{"event_type":"tool.call","runtime":"other","sequence":0}', 'must rise'],
    [`{"payload":${'['.repeat(200)}`, 'nested over 200 deep'],
  ])('damage in the middle names its line (%#)', async (line, cause) => {
    const [first, ...rest] = SAMPLE.split('\n');
    await expect(inspect([first, line, ...rest].join('\n'))).rejects.toThrow(
      new RegExp(`line 2: .*${cause}`),
    );
  });

  test('a title, comments and a fence change nothing', async () => {
    const { summary, warnings } = await inspect(
      `My run\n\`\`\`json\n# first try\n${SAMPLE}\`\`\`\n`,
    );
    expect(summary).toEqual((await inspect(SAMPLE)).summary);
    expect(warnings).toEqual([expect.stringContaining('line 1')]);
  });

  test('two runs in one file are refused', async () => {
    const trace = jsonLines(
      ['a', 'b'].map((run_id, sequence) => ({
        run_id,
        sequence,
        event_type: 'run.started',
        runtime: 'x',
      })),
    );
    await expect(inspect(trace)).rejects.toThrow('line 2: run b follows run a');
  });

  test('an endless line is refused as soon as it passes 16 MiB', async () => {
    let mebibytes = 0;
    function* endless() {
      for (; ; mebibytes++) yield Buffer.alloc(1024 * 1024, 'x');
    }
    await expect(inspectTrace({ name: 'endless', bytes: endless() })).rejects.toThrow(
      'line 1: it is over 16 MiB',
    );
    expect(mebibytes).toBe(16);
  });
});

describe('policies', () => {
  test('a streak of identical calls is one finding, whatever the order of keys', async () => {
    const [one, other] = [
      { a: 1, b: { c: 2, d: 3 } },
      { b: { d: 3, c: 2 }, a: 1 },
    ];
    const findings = await findingsOf(
      call('t', one),
      result('ok'),
      call('t', other),
      call('t', one),
      call('t', other),
      call('t'),
    );
    expect(findings).toMatchObject([
      { policy: 'repeated_call', tool: 't', count: 4, first_sequence: 0, last_sequence: 8 },
    ]);
  });

  test('a different call breaks a streak, and the threshold can be lowered', async () => {
    const trace = bareTrace(call('t'), call('t'), call('t', { page: 2 }), call('t'));
    expect((await inspect(trace)).findings).toEqual([]);
    expect((await inspectTrace(inputOf(trace), [repeatedCalls(2)])).findings).toHaveLength(1);
  });

  test('two calls that take turns are a cycle', async () => {
    expect(await findingsOf(call('a'), call('b'), call('a'), call('c'))).toEqual([]);
    expect(
      await findingsOf(call('c'), call('a'), call('b'), call('a'), call('b'), call('a')),
    ).toMatchObject([
      { policy: 'call_cycle', tool: 'a, b', count: 5, first_sequence: 2, last_sequence: 10 },
    ]);
  });

  test('three errors in a row are a streak, and a success ends one', async () => {
    const [bad, good] = [result('error'), result('ok')];
    expect(await findingsOf(bad, bad, good, bad, bad)).toEqual([]);
    expect(await findingsOf(call('t'), bad, bad, bad)).toMatchObject([
      { policy: 'error_streak', tool: 't', count: 3 },
    ]);
  });

  test('a policy of one’s own plugs in', async () => {
    const noShell: Policy = {
      name: 'no_shell',
      watch:
        () =>
        ({ payload, sequence }) =>
          payload.name === 'shell'
            ? {
                tool: 'shell',
                count: 1,
                first_sequence: sequence,
                last_sequence: sequence,
                reason: 'A shell',
              }
            : undefined,
    };
    const { findings } = await inspectTrace(
      inputOf(bareTrace(call('shell'), call('a'), call('shell'))),
      [noShell],
    );
    expect(findings.map(({ first_sequence }) => first_sequence)).toEqual([0, 4]);
  });
});

describe('recording any runtime', () => {
  const calling = (...passwords: string[]): RuntimeAdapter => ({
    name: 'mine',
    run(_prompt, emit) {
      for (const password of passwords)
        emit('tool.call', { name: 'login', arguments: { password } });
      return { output: 'used hunter2-value' };
    },
  });

  test('secrets are masked, and calls that differ only in one are no repeat', async () => {
    const path = join(scratchFolder(), 'new', 'run.jsonl');
    const { summary } = await recordRun(calling('first-pw', 'second-pw', 'third-pw'), 'go', {
      path,
      secrets: { KEY: 'hunter2-value' },
    });
    expect(readFileSync(path, 'utf8')).not.toMatch(/-pw|hunter2/);
    expect(await inspectTrace(path)).toEqual({ summary, findings: [], warnings: [] });
  });

  test('a finding is written into the trace once, as it happens', async () => {
    const path = join(scratchFolder(), 'run.jsonl');
    await recordRun(calling('same', 'same', 'same', 'same'), 'go', { path });
    expect(await inspectTrace(path)).toMatchObject({
      summary: { policy_decisions: 1 },
      findings: [{ count: 4 }],
    });
  });

  test('an adapter that throws leaves a trace that ends as failed', async () => {
    const path = join(scratchFolder(), 'run.jsonl');
    await expect(
      recordRun({ name: 'mine', run: () => Promise.reject(new Error('No')) }, 'go', { path }),
    ).rejects.toThrow('No');
    expect((await inspectTrace(path)).summary).toMatchObject({ status: 'failed', event_count: 2 });
  });
});
