// An agent, scripted through the `external` rail, that uses every helper program and its packages.
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import which from 'which';
import { scratchFolder } from '../support/scratch.ts';
import { asOwner } from './owner.ts';

const BRAIN = `
  import { readFileSync, writeFileSync } from 'node:fs';
  const here = (name) => new URL(name, import.meta.url);
  writeFileSync(here('prompt.txt'), readFileSync(0));
  const [call, ...rest] = JSON.parse(readFileSync(here('calls.json'), 'utf8'));
  writeFileSync(here('calls.json'), JSON.stringify(rest));
  console.log(JSON.stringify({ tool_calls: [call] }));
`;

const MAKE = `
import csv, json
rows = [[item, float(cost)] for item, cost in list(csv.reader(open('costs.csv')))[1:]]
total = {'formula': f'SUM(B2:B{len(rows) + 1})'}
json.dump({'sheets': [{'name': 'Budget', 'rows': [['Item', 'Cost'], *rows, ['Total', total]]}]}, open('budget.json', 'w'))
open('list.md', 'w').write(f'# Price list\\n\\n![Logo](logo.png)\\n\\nIn all {sum(cost for _, cost in rows)}')
open('list.html', 'w').write(f'<meta charset="utf-8"><img src="logo.png" width="90"><h1>In all {sum(cost for _, cost in rows)}</h1>')
`;

const OTHER_PROGRAMS = `node -e "console.log(6 * 7)" > answers.txt; sqlite3 :memory: "select 7 * 8" >> answers.txt`;

async function libreOffice(file: string, format: string) {
  const folder = scratchFolder();
  await asOwner()('soffice', ['--headless', '--convert-to', format, '--outdir', folder, file]);
  return readFileSync(join(folder, readdirSync(folder)[0] ?? ''));
}

function callsWith(logo: Buffer, spreadsheet: Buffer) {
  const call = (name: string, args: object) => ({ name, arguments: args });
  const receive = (path: string, bytes: Buffer) =>
    call('files.write', { path, content: bytes.toString('base64'), encoding: 'base64' });
  const convert = (from: string, to: string) => call('files.convert', { from, to });
  return [
    receive('logo.png', logo),
    receive('costs.xlsx', spreadsheet),
    call('files.read', { path: 'logo.png' }),
    call('files.read', { path: 'costs.xlsx' }),
    convert('costs.xlsx', 'costs.csv'),
    call('shell.run', { command: `python3 - <<'END'${MAKE}END` }),
    call('shell.run', { command: OTHER_PROGRAMS }),
    convert('list.html', 'list.pdf'),
    call('files.read', { path: 'list.pdf', view: true, page: 1 }),
    convert('budget.json', 'budget.xlsx'),
    convert('list.md', 'list.docx'),
    convert('list.md', 'list.pptx'),
    call('files.read', { path: 'list.docx' }),
    call('files.read', { path: 'list.pptx' }),
    call('result.complete', { summary: 'Made.' }),
  ];
}

/** The command works one goal, with a PATH that holds no browser and no Node. */
export async function expectAgentToMakeFiles(command: string) {
  const folder = scratchFolder();
  const at = (...names: string[]) => join(folder, ...names);
  mkdirSync(at('bin'));
  symlinkSync(await which('readlink'), at('bin', 'readlink'));
  writeFileSync(at('costs.csv'), 'Item,Cost\nOven,1200.5\nFlour,34\n');
  const logo = readFileSync('assets/icons/icon.png');
  const calls = callsWith(logo, await libreOffice(at('costs.csv'), 'xlsx'));
  writeFileSync(at('calls.json'), JSON.stringify(calls));
  writeFileSync(at('brain.mjs'), BRAIN);
  const model = { adapter: 'external', command: [process.execPath, at('brain.mjs')] };
  const runtime = { tools: [...new Set(calls.map(({ name }) => name))] };
  const config = { version: 1, model, runtime, storage: { directory: at('data') } };
  writeFileSync(at('agent.yaml'), JSON.stringify(config));

  const owner = asOwner({ PATH: at('bin'), ELECTRON_OVERRIDE_DIST_PATH: at('no-electron') });
  const { stdout } = await owner(command, ['run', at('agent.yaml'), '--goal', 'Make a price list']);
  const { status, run_id: runId } = JSON.parse(stdout);
  expect(status).toBe('completed');
  expect(readFileSync(at('prompt.txt'), 'utf8')).not.toMatch(
    /"(error|problems)":|"is_error": ?true/,
  );

  const made = (name: string) => at('data', 'artifacts', runId, name);
  const poppler = async (program: string, ...args: string[]) => (await execa(program, args)).stdout;
  expect(await poppler('pdftotext', made('list.pdf'), '-')).toContain('In all 1234.5');
  expect(await poppler('pdffonts', made('list.pdf'))).toContain('Inter-Bold');
  expect(await poppler('pdfimages', '-list', made('list.pdf'))).toMatch(
    new RegExp(`image +${logo.readUInt32BE(16)} `),
  );
  expect(String(await libreOffice(made('budget.xlsx'), 'csv'))).toContain('Total,1234.5');
  expect(readFileSync(made('answers.txt'), 'utf8')).toBe('42\n56\n');
}
