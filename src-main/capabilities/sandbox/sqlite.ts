// just-bash's sqlite3 takes one piece of SQL and no dot-commands. This turns the usual ones, and
// above all `.import`, into SQL and options for one call, so that `:memory:` works too.
import { decodeBytesToUtf8, defineCommand } from 'just-bash';
import type { Command, ExecResult, ResolvedCommandContext } from 'just-bash';
import { decodeText } from '../../../src-shared/decode-text.ts';
import { messageOf } from '../../../src-shared/failure.ts';

const TAKES_VALUE = /^--?(separator|newline|nullvalue)$/;
const SEPARATORS: Partial<Record<string, string>> = { '-csv': ',', '-tabs': '\t' };
const EXISTS = 'table-to-import-exists';

interface Call {
  context: ResolvedCommandContext;
  sqlite: (args: string[]) => Promise<ExecResult>;
  database: string;
  options: string[];
  sql: string;
  /** Between the fields of an imported file. */
  separator: string;
}

const asText = (value: string): string => `'${value.replaceAll("'", "''")}'`;
const asName = (value: string): string => `"${value.replaceAll('"', '""')}"`;

function setOption(call: Call, option: string, value?: string): void {
  call.options.push(option, ...(value === undefined ? [] : [value]));
  call.separator = (option === '-separator' ? value : SEPARATORS[option]) ?? call.separator;
}

/** As in SQLite: a new table takes its columns from the first row, and holds text. */
async function importSql(call: Call, words: string[]): Promise<string> {
  const rest = words.filter((word) => !/^--?csv$/.test(word));
  const skipAt = rest.findIndex((word) => /^--?skip$/.test(word));
  const skip = skipAt < 0 ? 0 : Number(rest.splice(skipAt, 2)[1]);
  const [file, table, extra] = rest;
  if (!file || !table || extra) throw new Error('usage: .import [--csv] [--skip N] FILE TABLE');

  const { fs, cwd } = call.context;
  const { parse } = await import('csv-parse/sync');
  const text = await decodeText(await fs.readFileBuffer(fs.resolvePath(cwd, file)));
  if (text === undefined) throw new Error(`${file} is not text`);
  const options = { delimiter: call.separator, relax_quotes: true, skip_empty_lines: true };
  const rows = parse(text, { ...options, relax_column_count: true }).slice(skip);

  const count = `SELECT '${EXISTS} ' || count(*) FROM pragma_table_info(${asText(table)})`;
  const { stdout } = await call.sqlite(['-readonly', call.database, `${call.sql};${count}`]);
  const known = Number(new RegExp(`${EXISTS} (\\d+)\\n$`).exec(stdout)?.[1] ?? 0);
  const header = known > 0 ? undefined : rows.shift();
  const columns = header?.map((name, index) => `${asName(name || `column${index + 1}`)} TEXT`);
  const length = header?.length ?? known;
  if (length === 0) throw new Error(`${file} is empty`);
  const values = rows.map((row) => {
    const cells = Array.from({ length }, (_, index) => row[index]);
    return `(${cells.map((cell) => (cell === undefined ? 'NULL' : asText(cell))).join()})`;
  });
  const create = columns ? `CREATE TABLE ${asName(table)}(${columns.join()});` : '';
  return create + (rows.length > 0 ? `INSERT INTO ${asName(table)} VALUES ${values.join()};` : '');
}

async function addDotCommand(call: Call, line: string): Promise<void> {
  const [name, ...words] = [...line.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map(
    ([, double, single, bare]) => double ?? single ?? bare ?? '',
  );
  const [value = ''] = words;
  const tables = `FROM sqlite_master WHERE tbl_name LIKE ${asText(value || '%')}`;
  if (name === '.import') call.sql += await importSql(call, words);
  else if (name === '.mode') setOption(call, `-${value}`);
  else if (name === '.separator') setOption(call, '-separator', value.replace('\\t', '\t'));
  else if (name === '.nullvalue') setOption(call, '-nullvalue', value);
  else if (name === '.headers' || name === '.header')
    setOption(call, value === 'off' ? '-noheader' : '-header');
  else if (name === '.tables') call.sql += `SELECT name ${tables} AND type IN ('table', 'view');`;
  else if (name === '.schema') call.sql += `SELECT sql || ';' ${tables} AND sql IS NOT NULL;`;
  else if (name !== '.quit' && name !== '.exit')
    throw new Error(
      `${name} is not here. There are .import, .mode, .headers, .separator, .nullvalue, .tables and .schema; use < and > for files.`,
    );
}

async function addScript(call: Call, script: string): Promise<void> {
  // Strings and comments are matched so that a line inside one is not taken for a dot-command.
  const tokens = /^[ \t]*(\.[a-z].*)|'[^']*'|"[^"]*"|--.*|\/\*[^]*?\*\//gm;
  let done = 0;
  for (const { 0: whole, 1: dotCommand, index } of script.matchAll(tokens)) {
    if (!dotCommand) continue;
    call.sql += `${script.slice(done, index)}\n`;
    done = index + whole.length;
    await addDotCommand(call, dotCommand);
  }
  call.sql += `${script.slice(done)}\n;`;
}

async function sqlite3(args: string[], context: ResolvedCommandContext): Promise<ExecResult> {
  const { origCommand: sqlite, stdin } = context;
  if (!sqlite) throw new Error('just-bash has no sqlite3.');
  const call: Call = { context, sqlite, database: '', options: [], sql: '', separator: ',' };
  const [first, plain]: [string[], string[]] = [[], []];
  const words = [...args];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (/^--?cmd$/.test(word)) first.push(words.shift() ?? '');
    else if (/^--?[a-z]+$/.test(word))
      setOption(call, word.replace('--', '-'), TAKES_VALUE.test(word) ? words.shift() : undefined);
    else plain.push(word);
  }
  call.database = plain.shift() || ':memory:';
  try {
    for (const script of [...first, ...(plain.length > 0 ? plain : [decodeBytesToUtf8(stdin)])])
      await addScript(call, script);
  } catch (error) {
    return { stdout: '', stderr: `sqlite3: ${messageOf(error)}\n`, exitCode: 1 };
  }
  return sqlite([...call.options, call.database, `;${call.sql}`]);
}

export const sqliteCommand: Command = defineCommand('sqlite3', sqlite3);
