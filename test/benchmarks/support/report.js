import { readFileSync, writeFileSync } from 'node:fs';
import { cpus, totalmem, type } from 'node:os';
import { join } from 'node:path';
import { root } from '../../../scripts/toolchain/shell.js';

const DOCS_PAGE = join(root, 'docs', 'performance.md');

function describeMachine() {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
  const processor = `${cpus().length} cores of ${cpus()[0].model.trim()}`;
  return `${processor}, ${memory}, ${type()}, Node ${process.versions.node}`;
}

function rounded(_key, value) {
  return typeof value === 'number' && !Number.isInteger(value)
    ? Number(value >= 100 ? value.toFixed(0) : value.toPrecision(3))
    : value;
}

/** Every target is a ceiling on the figure of the same name. */
export function toResult({ name, quick, figures, targets }) {
  const missed = Object.keys(targets).filter((key) => !(figures[key] <= targets[key]));
  const result = { benchmark: name, ...figures, targets, missed, quick };
  const about = { machine: describeMachine(), took_s: Math.round(process.uptime()) };
  return JSON.parse(JSON.stringify({ ...result, ...about }, rounded));
}

function rowsOf(result, labels) {
  return Object.entries(labels).map(([path, label]) => {
    const value = path.split('.').reduce((inner, key) => inner[key], result);
    const verdict = result.missed.includes(path) ? ', **missed**' : '';
    const target = path in result.targets ? `≤ ${result.targets[path]}${verdict}` : '';
    return [label, value.toLocaleString('en', { maximumFractionDigits: 4 }), target];
  });
}

function footnote({ machine, electron, took_s }) {
  return `${machine}${electron ? `, Electron ${electron}` : ''}. The run took ${took_s} s.`;
}

export function asText(result, labels) {
  const rows = rowsOf(result, labels);
  const width = Math.max(...rows.map(([label]) => label.length));
  const lines = rows.map(([label, value, target]) =>
    `${label.padEnd(width)} ${value.padStart(10)}  ${target.replaceAll('*', '')}`.trimEnd(),
  );
  return [...lines, '', footnote(result)].join('\n');
}

export function asMarkdown(result, labels) {
  const rows = [['Figure', 'Measured', 'Target'], ['-', '-:', '-'], ...rowsOf(result, labels)];
  return [...rows.map((cells) => `| ${cells.join(' | ')} |`), '', footnote(result)].join('\n');
}

/** Replaces what stands between this benchmark's two marker comments. */
export async function writeIntoDocs(result, labels) {
  const prettier = await import('prettier');
  const [opening, closing] = [`<!-- ${result.benchmark} -->`, `<!-- /${result.benchmark} -->`];
  const page = readFileSync(DOCS_PAGE, 'utf8').replace(
    new RegExp(`${opening}.*${closing}`, 's'),
    () => [opening, asMarkdown(result, labels), closing].join('\n\n'),
  );
  const style = await prettier.resolveConfig(DOCS_PAGE);
  writeFileSync(DOCS_PAGE, await prettier.format(page, { ...style, filepath: DOCS_PAGE }));
}
