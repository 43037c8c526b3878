import { beforeAll, expect, test } from 'vitest';
import { currentNames, everyHelp, promisedNames, sdkTypes } from './surface.ts';

let types: Map<string, string>;
let names: string[];

beforeAll(async () => {
  types = sdkTypes();
  names = await currentNames(types);
});

test('every name that was ever promised still exists', () => {
  expect(promisedNames().length).toBeGreaterThan(500);
  expect(promisedNames().filter((name) => !names.includes(name))).toEqual([]);
});

test('every name is promised: run `node test/integration/surface/surface.ts` to add a new one', () => {
  const promised = new Set(promisedNames());
  expect(names.filter((name) => !promised.has(name))).toEqual([]);
});

test("the SDK's types are as they were", async () => {
  const lines = [...types].map(([name, type]) => `${name}: ${type}\n`);
  await expect(lines.join('')).toMatchFileSnapshot('./sdk-types.txt');
});

test('every --help is as it was', async () => {
  await expect(everyHelp()).toMatchFileSnapshot('./help.txt');
});
