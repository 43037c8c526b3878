// Codex's picture tool saves under its home, in a folder named after the session.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { NO_USAGE } from '../../../src-shared/model.ts';
import type { Program, ProgramResult } from '../../system/child-process.ts';
import { jsonLines } from '../subscription/vendor-cli.ts';
import { listPrice } from '../usage.ts';
import { discard } from '../../system/discard.ts';

/** Codex reports no tokens for a picture, so each counts as this guess at one of medium quality. */
const ONE_PICTURE = { model: 'gpt-image-2', usage: { ...NO_USAGE, output_tokens: 2000 } };

export function codexHome({ env }: Program): string {
  return env.CODEX_HOME ?? join(env.HOME ?? env.USERPROFILE ?? '', '.codex');
}

/** The pictures of one session, which are then removed: they belong to the deal. */
export async function takeImages(program: Program, { stdout }: ProgramResult): Promise<Buffer[]> {
  const session = jsonLines(stdout).find(({ type }) => type === 'thread.started')?.thread_id;
  if (typeof session !== 'string' || !/^[\w-]+$/.test(session)) return [];
  const folder = join(codexHome(program), 'generated_images', session);
  const names = await readdir(folder).catch(() => []);
  const images = await Promise.all(names.map((name) => readFile(join(folder, name))));
  await discard(folder);
  return images;
}

export async function priceOfImages(count: number, now: number): Promise<number> {
  const query = { models: [ONE_PICTURE.model], vendor: { providerId: 'openai' }, now };
  return count * ((await listPrice(ONE_PICTURE.usage, query)) ?? 0);
}
