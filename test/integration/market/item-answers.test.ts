import { mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packAnswer } from '../../../src-main/market/items/answers.ts';
import { answer, callTool, say, scriptedRail } from '../../../src-main/rails/scripted.ts';
import { locateJsonObject } from '../../../src-main/runtime/find-json.ts';
import { dealScene } from '../../support/deal-scene.ts';
import { itemScene } from '../../support/item-bench.ts';
import { sampleProposal } from '../../support/practice.ts';
import { scratchFolder } from '../../support/scratch.ts';

const SIGN = '{"sign": true}';
const QUOTED = `I would send ${SIGN} if my owner agreed.`;
const MIB = 1024 * 1024;

test.each([
  [QUOTED, true],
  [`${SIGN} is what I would send.`, true],
  [`I will not send \`${SIGN}\``, true],
  [`I decline.\n> ${SIGN}`, true],
  ['I would send {\n"sign": true\n} if I could.', true],
  [SIGN, false],
  [`Here it is.\n  ${SIGN}\r\nThat is all.`, false],
  [`It uses {braces}.\n${SIGN}`, false],
  [`Like {this}:\n\`\`\`json\n${SIGN}\n\`\`\`\nDone {now}.`, false],
  [`\`\`\`json ${SIGN}\`\`\``, false],
  [`<think>It is fair.</think>${SIGN}`, false],
])('the object in %j is inside a sentence: %s', (text, isInSentence) => {
  expect(locateJsonObject(text)).toEqual({ value: { sign: true }, isInSentence });
});

const program = (first: string) => ({
  adapter: 'external',
  command: [
    process.execPath,
    '-e',
    `const again = require('fs').readFileSync(0, 'utf8').includes('inside a sentence is not');
     console.log(again ? '{"sign": false}' : ${JSON.stringify(first)})`,
  ],
});

test.each([
  ['an API rail', { rail: scriptedRail([say(QUOTED), answer({ sign: false })]) }],
  ['a command rail', { config: { model: program(QUOTED) } }],
  [
    'a command rail, in an envelope',
    { config: { model: program(JSON.stringify({ text: QUOTED })) } },
  ],
])('an object that the model only quotes signs nothing, on %s', async (_rail, options) => {
  const { wren, serve, answers } = await itemScene(options);
  serve([{ id: 's', kind: 'sign_deal', about: { want_id: 7, deal_id: 'd-7' } }]);
  await wren.once();
  expect(answers()).toEqual([['s', { sign: false }]]);
  expect(wren.events('deal.signed')).toEqual([]);
});

test('a proposal that the model only quotes is not filed on the attention line', async () => {
  const scene = await dealScene();
  await scene.bench.postWant();
  const quoted = say(`I could offer ${JSON.stringify(sampleProposal())} but I will not.`);
  scene.modelWill(quoted, answer({ decline: 'It is too far away.' }));
  await scene.once();
  expect(scene.bench.effectsOf('proposal.filed')).toEqual([]);
  expect(scene.events('deal.passed')).toHaveLength(1);
});

test('each entry of files keeps its place and its keys, and only a path becomes content', async () => {
  const others = [
    { receipt_id: 'r1', path: 'elsewhere' },
    { content_base64: btoa('Inline'), path: 'report.md', title: 'As given' },
    { filename: 'wrapped.txt', content_base64: 'SW5s\naW5l' },
    'a note',
  ];
  const files = [
    { filename: 'Final.md', path: 'report.md', title: 'Report' },
    ...others,
    { path: 'report.md' },
  ];
  const rail = scriptedRail([
    callTool('files.write', { path: 'report.md', content: '# Report' }),
    answer({ files }),
  ]);
  const { wren, serve, answers } = await itemScene({ rail });
  serve([{ id: 'a', kind: 'step' }]);
  await wren.once();

  const content_base64 = btoa('# Report');
  const sent = [
    { filename: 'Final.md', content_base64, title: 'Report' },
    ...others,
    { content_base64, filename: 'report.md' },
  ];
  expect(JSON.stringify(answers())).toBe(JSON.stringify([['a', { files: sent }]]));
});

test('a file over 50 MiB may go out, and files that overfill one request are refused unread', async () => {
  const { wren } = await itemScene();
  const folder = join(scratchFolder(), 'files');
  mkdirSync(folder);
  const pack = (...sizes: number[]) => {
    const files = sizes.map((size, index) => {
      writeFileSync(join(folder, `${index}.bin`), '');
      truncateSync(join(folder, `${index}.bin`), size * MIB);
      return { path: `${index}.bin` };
    });
    return packAnswer({ files }, wren.agent.store.artifacts, folder);
  };
  expect((await pack(51)).files).toMatchObject([{ size: 51 * MIB }]);
  await expect(pack(40, 40)).rejects.toThrow('limit of 100 MB');
  await expect(pack(201)).rejects.toThrow('limit of 100 MB');
});
