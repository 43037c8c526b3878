import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { contactsIn } from '../../../src-main/audit/proof/privacy.ts';
import { verifyProof } from '../../../src-main/audit/proof/verify-proof.ts';
import * as tasks from '../../../src-main/audit/background/audit-tasks.ts';
import { exportDeal, verifyAgent } from '../../../src-main/audit/audit.ts';
import { hashHeader } from '../../../src-main/runtime/event-hash.ts';
import type { Disclosure } from '../../../src-shared/audit.ts';
import { testAgent } from '../../support/agent.ts';
import { behindTheTriggers, inputOf, jsonLines } from '../../support/audit.ts';
import { scratchFolder } from '../../support/scratch.ts';

const NOTHING = { words: false, contacts: false, files: false };
const EVERYTHING = { words: true, contacts: true, files: true };
const FILE = 'the attic inventory';

/** Seven events: six of one deal, and the third of another. */
async function recordedDeal() {
  const { agent } = await testAgent();
  const { journal, artifacts } = agent.store;
  const deal = { want: 'w-1', round: 1, marks: ['practice' as const] };
  const sha256 = await artifacts.keep(Buffer.from(FILE));
  const part = journal.putPart('The person wants a piano tuner');
  const want = (words: string) => ({ want: words, budget_cents: null, timeline_days: null });
  journal.append({
    ...deal,
    kind: 'deal.want_read',
    payload: want('A piano <script>alert(1)</script>'),
  });
  journal.append({
    ...deal,
    kind: 'model.request',
    payload: { turn: 1, system: part, tools: part, expects: 'text', parts: [], read_through: 0 },
  });
  journal.append({
    want: 'w-2',
    round: 1,
    kind: 'deal.want_read',
    payload: want('A stranger’s wedding'),
  });
  journal.append({
    ...deal,
    kind: 'deal.message',
    payload: { step_id: null, who: 'person', text: 'Write to pat@example.org' },
  });
  journal.append({
    ...deal,
    kind: 'artifact.stored',
    payload: {
      folder: 'd',
      path: 'attic.txt',
      size: FILE.length,
      sha256,
      media_type: 'text/plain',
      role: 'from_person',
    },
  });
  journal.append({
    ...deal,
    marks: ['imported'],
    kind: 'deal.ended',
    payload: { deal_id: 'd-1', resolution: 'delivered' },
  });
  journal.append({
    ...deal,
    kind: 'deal.receipt',
    payload: { deal_id: 'd-1', row: { resolution: 'delivered', final_toll: 1.74 }, url: null },
  });

  const { dataDirectory } = agent;
  async function exported(disclosure: Disclosure) {
    const folder = scratchFolder();
    const paths = { report: join(folder, 'deal.html'), proof: join(folder, 'deal.proof.jsonl') };
    const request = {
      agent: 'Wren',
      want: 'w-1',
      round: 1,
      disclosure,
      exportedAt: '2026-11-02T10:00:00Z',
    };
    const { verification } = await tasks.exportDeal({ dataDirectory, request, paths }, () => {});
    const [report, proof] = [readFileSync(paths.report, 'utf8'), readFileSync(paths.proof, 'utf8')];
    return {
      verification,
      report,
      proof,
      lines: proof
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    };
  }
  return {
    agent,
    sha256,
    exported,
    verify: () => tasks.verifyJournal({ dataDirectory }, () => {}),
  };
}

describe('verifying a journal', () => {
  test('an untouched one verifies on its own thread, and so does an empty one', async () => {
    const { agent } = await recordedDeal();
    const { seq, hash } = agent.store.journal.head();
    expect(await verifyAgent(agent)).toEqual({
      ok: true,
      fault: null,
      events: 7,
      parts: 1,
      artifacts: 1,
      head: { seq, hash },
      marks: { practice: 5, imported: 1, scripted: 7 },
      notes: [],
    });
    expect(await tasks.verifyJournal((await testAgent()).agent, () => {})).toMatchObject({
      ok: true,
      events: 0,
    });
  });

  test.each([
    [
      "UPDATE events SET payload = replace(payload, 'pat', 'sam') WHERE seq = 4",
      'changed',
      'event',
      4,
    ],
    ["UPDATE events SET payload = '{' WHERE seq = 2", 'changed', 'event', 2],
    ["UPDATE events SET marks = '' WHERE seq IN (2, 5)", 'changed', 'event', 2],
    ['DELETE FROM events WHERE seq = 1', 'missing', 'event', 1],
    ['DELETE FROM events WHERE seq = 3', 'missing', 'event', 3],
    ['DELETE FROM events WHERE seq > 5', 'missing', 'event', 6],
    ['DELETE FROM events', 'missing', 'event', 1],
    [
      'UPDATE events SET seq = -seq WHERE seq IN (3, 6); UPDATE events SET seq = 9 + seq WHERE seq < 0',
      'out_of_order',
      'event',
      3,
    ],
    ['UPDATE events SET seq = 50 WHERE seq = 3', 'out_of_order', 'event', 3],
    [
      "DELETE FROM sqlite_sequence; UPDATE events SET kind = 'x' WHERE seq = 7",
      'changed',
      'event',
      7,
    ],
    ["UPDATE parts SET text = 'Something else'", 'changed', 'prompt_part', 2],
    ['DELETE FROM parts', 'missing', 'prompt_part', 2],
  ])('%s is named', async (sql, problem, subject, seq) => {
    const { agent, verify } = await recordedDeal();
    behindTheTriggers(agent.dataDirectory, sql);
    expect(await verify()).toMatchObject({ ok: false, fault: { problem, subject, seq } });
  });

  test('an event that was changed and hashed again is named by its successor', async () => {
    const { agent, verify } = await recordedDeal();
    const hash = hashHeader({ ...agent.store.journal.get(4)!, time: 'never' });
    behindTheTriggers(
      agent.dataDirectory,
      `UPDATE events SET time = 'never', hash = '${hash}' WHERE seq = 4`,
    );
    expect((await verify()).fault).toMatchObject({ problem: 'changed', seq: 4 });
  });

  test('a changed or missing file is named, and an edited working copy is only noted', async () => {
    const { agent, sha256, verify } = await recordedDeal();
    const { artifacts } = agent.store;
    writeFileSync(join(artifacts.folder('d'), 'attic.txt'), 'edited');
    expect(await verify()).toMatchObject({
      ok: true,
      notes: [expect.stringContaining('attic.txt')],
    });
    writeFileSync(artifacts.pathOf(sha256), 'forged');
    expect((await verify()).fault).toMatchObject({
      problem: 'changed',
      subject: 'artifact',
      message: expect.stringContaining('attic.txt'),
    });
    rmSync(artifacts.pathOf(sha256));
    expect((await verify()).fault).toMatchObject({
      problem: 'missing',
      subject: 'artifact',
      seq: 5,
    });
  });
});

describe('exporting a deal', () => {
  test('each matter stays out until it is ticked, other deals always do, and it verifies either way', async () => {
    const { exported, sha256 } = await recordedDeal();
    for (let ticks = 0; ticks < 8; ticks++) {
      const disclosure = { words: !!(ticks & 1), contacts: !!(ticks & 2), files: !!(ticks & 4) };
      const { verification, report, proof } = await exported(disclosure);
      const both = report + proof;
      expect(verification).toMatchObject({ ok: true, events: 7 });
      expect({
        words: both.includes('piano'),
        contacts: both.includes('pat@example.org'),
        files: both.includes('attic.txt'),
      }).toEqual(disclosure);
      expect(proof.includes(Buffer.from(FILE).toString('base64'))).toBe(disclosure.files);
      expect(both).not.toContain('wedding');
      expect(report).toContain(sha256);
    }
  });

  test('a file that the person sent is handed over only when ticked, and is checked like any other', async () => {
    const { agent, exported, verify } = await recordedDeal();
    const { journal, artifacts } = agent.store;
    const bytes = Buffer.from('the terms of the lease');
    const sha256 = await artifacts.keep(bytes);
    const deal = { want: 'w-1', round: 1 };
    const file = { filename: 'lease.txt', size: bytes.length, sha256, media_type: 'text/plain' };
    journal.append({
      ...deal,
      kind: 'deal.file',
      payload: { step_id: null, from: 'person', ...file },
    });
    journal.append({
      ...deal,
      kind: 'tool.called',
      payload: {
        call_id: 'c-1',
        name: 'deliver_file',
        arguments: { path: 'from_person/lease.txt' },
      },
    });

    for (const files of [true, false]) {
      const { proof, report, verification } = await exported({ ...EVERYTHING, files });
      expect(verification).toMatchObject({ ok: true, artifacts: files ? 2 : 0 });
      expect(proof.includes(bytes.toString('base64'))).toBe(files);
      expect((proof + report).includes('lease.txt')).toBe(files);
    }
    writeFileSync(artifacts.pathOf(sha256), 'forged');
    expect((await verify()).fault).toMatchObject({
      problem: 'changed',
      seq: 8,
      message: expect.stringContaining('lease.txt'),
    });
  });

  test('a withheld event keeps its salt back too', async () => {
    const { lines } = await (await recordedDeal()).exported(NOTHING);
    expect(lines.filter((line) => 'salt' in line).map(({ seq }) => seq)).toEqual([2, 6, 7]);
  });

  test('the report stands alone, shows markup as text, and carries the marks, receipt and head', async () => {
    const { agent, exported } = await recordedDeal();
    const { report } = await exported(EVERYTHING);
    expect(report).not.toMatch(/<script|<link|\bsrc=|\bhref=/);
    for (const shown of [
      '&lt;script&gt;',
      'Practice.',
      'Imported.',
      '1.74',
      agent.store.journal.head().hash,
    ])
      expect(report).toContain(shown);
  });

  test('an edit to the proof file is named, even to another deal’s header', async () => {
    const { lines } = await (await recordedDeal()).exported(EVERYTHING);
    const faultOf = async (edited: object[]) =>
      (await verifyProof(inputOf(jsonLines(edited)))).fault;
    const changed = (at: number, fields: object) => lines.with(at, { ...lines.at(at), ...fields });
    expect(await faultOf(lines)).toBeNull();
    expect(await faultOf(lines.toSpliced(3, 1))).toMatchObject({ problem: 'missing', seq: 3 });
    expect(await faultOf(lines.slice(0, 7))).toMatchObject({
      problem: 'missing',
      subject: 'event',
      seq: 7,
    });
    expect(await faultOf(lines.with(3, lines[4]).with(4, lines[3]))).toMatchObject({
      problem: 'out_of_order',
      seq: 3,
    });
    expect(await faultOf(changed(4, { want: 'w-2' }))).toMatchObject({
      problem: 'changed',
      seq: 4,
    });
    expect(await faultOf(changed(4, { payload: '{}' }))).toMatchObject({
      problem: 'changed',
      seq: 4,
    });
    const { salt, payload } = lines[4];
    expect(await faultOf(changed(4, { salt: salt + payload, payload: '' }))).toMatchObject({
      problem: 'changed',
      seq: 4,
    });
    expect((await faultOf(changed(0, { want: 'w-9' })))?.message).toContain('no event of want w-9');
    await expect(faultOf(changed(4, { note: 'Paid in full' }))).rejects.toThrow('line 5');
    await expect(
      faultOf(lines.slice(0, -2).concat({ type: 'file', hash: lines.at(-1).hash })),
    ).rejects.toThrow('line 10');
    expect(await faultOf(changed(8, { text: 'Other' }))).toMatchObject({
      problem: 'changed',
      subject: 'prompt_part',
    });
    expect(await faultOf(changed(-1, { base64: 'AAAA' }))).toMatchObject({
      problem: 'changed',
      subject: 'artifact',
    });
    expect(await faultOf(changed(0, { head: { seq: 7, hash: 'other' } }))).toMatchObject({
      problem: 'changed',
      seq: 7,
    });
  });

  test("a deal's own span verifies without the rest of the chain, and an edit to it is named", async () => {
    const { agent } = await recordedDeal();
    const choice = { want: 'w-2', round: 1, disclosure: EVERYTHING, span: true };
    const message = { step_id: null, who: 'person' as const, text: 'Hello' };
    for (const want of ['w-2', 'w-1'])
      agent.store.journal.append({ want, round: 1, kind: 'deal.message', payload: message });
    const { proof, report, verification } = await exportDeal(
      agent,
      choice,
      join(scratchFolder(), 'a.html'),
    );
    expect(verification).toMatchObject({
      ok: true,
      events: 6,
      head: { seq: 8 },
      deal: { shown: 2, withheld: 0 },
      notes: [expect.stringContaining('events 3 to 8')],
    });

    const [manifest, ...events] = readFileSync(proof, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const faultOf = async (...lines: object[]) =>
      (await verifyProof(inputOf(jsonLines(lines)))).fault;
    expect(await faultOf(manifest, ...events.slice(1))).toMatchObject({
      problem: 'missing',
      seq: 3,
    });
    expect(await faultOf(manifest, ...events.slice(0, -1))).toMatchObject({
      problem: 'missing',
      seq: 8,
    });
    expect(await faultOf({ ...manifest, start: { seq: 2, hash: '0' } }, ...events)).toMatchObject({
      problem: 'changed',
    });
    expect(await faultOf({ ...manifest, format: 1 }, ...events)).toMatchObject({
      problem: 'missing',
      seq: 1,
    });

    // A span that starts later is sound too, so the report and the verdict each name its start.
    const later = { ...manifest, start: { seq: 3, hash: events[0].hash } };
    const cut = await verifyProof(inputOf(jsonLines([later, ...events.slice(1)])));
    expect(cut.notes).toContainEqual(expect.stringContaining('events 4 to 8'));
    expect(readFileSync(report, 'utf8')).toMatch(/Events 3 to 8 of the chain.*earlier events/s);
  });

  test('the report of a broken chain says so', async () => {
    const { agent, exported } = await recordedDeal();
    behindTheTriggers(agent.dataDirectory, 'DELETE FROM events WHERE seq = 4');
    expect((await exported(NOTHING)).report).toContain('Event 4 is missing');
  });

  test('what is not an ordinary file is never replaced', async () => {
    const { dataDirectory } = (await recordedDeal()).agent;
    await expect(
      tasks.exportTable({ dataDirectory, table: 'deals', path: scratchFolder() }),
    ).rejects.toThrow('not an ordinary file');
  });

  test('a cancelled export leaves no file', async () => {
    const { agent } = await recordedDeal();
    const [folder, cancel] = [scratchFolder(), new AbortController()];
    const exporting = exportDeal(
      agent,
      { want: 'w-1', round: 1, disclosure: NOTHING },
      join(folder, 'deal.html'),
      { signal: cancel.signal },
    );
    cancel.abort();
    await expect(exporting).rejects.toThrow('Cancelled');
    expect(readdirSync(folder)).toEqual([]);
  });

  test('contacts are known by their shapes, and dates and ids are not taken for them', () => {
    const contacts = [
      'pat@example.org',
      '+44 20 7946 0958',
      '(555) 010-0199',
      '555.010.0199',
      '07700900123',
    ];
    expect(contactsIn(JSON.stringify({ text: contacts.join(',\nor ') }))).toEqual(contacts);
    expect(
      contactsIn('2026-11-02 10:00, 0.1234567891, 12345678-1234-4123-8123-123456789012'),
    ).toEqual([]);
  });
});
