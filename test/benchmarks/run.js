// `npm run bench -- NAME [--json | --markdown | --write-docs] [--quick]`
import { parseArgs } from 'node:util';
import { stop } from '../../scripts/toolchain/shell.js';
import { asMarkdown, asText, toResult, writeIntoDocs } from './support/report.js';

const NAMES = ['steps', 'react', 'idle', 'start', 'timeline', 'hands', 'context', 'soak'];
const FLAGS = ['json', 'markdown', 'write-docs', 'quick'];
const USAGE = `Usage: npm run bench -- ${NAMES.join('|')} ${FLAGS.map((flag) => `[--${flag}]`).join(' ')}`;

function readArguments() {
  const options = Object.fromEntries(FLAGS.map((flag) => [flag, { type: 'boolean' }]));
  const { values, positionals } = parseArgs({ options, allowPositionals: true, strict: false });
  const isKnown = Object.keys(values).every((flag) => FLAGS.includes(flag));
  if (!isKnown || positionals.length !== 1 || !NAMES.includes(positionals[0])) stop(USAGE);
  if (values.quick && values['write-docs']) stop('A quick run is too small for the docs.');
  return { ...values, name: positionals[0] };
}

async function main() {
  const { name, quick = false, ...output } = readArguments();
  const benchmark = await import(`./${name}/index.js`);
  const figures = await benchmark.measure(quick ? benchmark.QUICK : benchmark.FULL);
  const result = toResult({ name, quick, figures, targets: benchmark.TARGETS });
  if (output['write-docs']) await writeIntoDocs(result, benchmark.LABELS);
  if (output.json) console.log(JSON.stringify(result, null, 2));
  else console.log((output.markdown ? asMarkdown : asText)(result, benchmark.LABELS));
}

await main();
