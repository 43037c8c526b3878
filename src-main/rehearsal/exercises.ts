import { mkdir, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { ExerciseName, PracticePerson, PracticeWant } from '../../src-shared/practice.ts';
import { exerciseWant } from '../practice/index.ts';
import type { Machine } from '../core/machine.ts';

/** Posts a fresh copy on this home's Practice Bench, and hands it to the scripted person. */
export async function postExercise(machine: Machine, name: ExerciseName): Promise<PracticeWant> {
  const { person } = await machine.practice.bench();
  return person.act({ type: 'post-want', want: { ...exerciseWant(name), script: {} } });
}

/** Numbered in the order of handing in, so that every try is kept. Resolves to the paths. */
export async function saveHandedIn(
  person: PracticePerson,
  { id, earlierDeals, deal }: PracticeWant,
  folder: string,
): Promise<string[]> {
  const files = [...earlierDeals, ...(deal ? [deal] : [])]
    .flatMap(({ steps }) => steps.flatMap((step) => step.files))
    .filter(({ from, hostedAt }) => from === 'agent' && !hostedAt);
  await mkdir(folder, { recursive: true });
  const paths: string[] = [];
  for (const [index, file] of files.entries()) {
    const name = file.filename.replace(/[^\w.-]/g, '_').slice(-100);
    const path = resolve(folder, `${index + 1}-${name}`);
    await writeFile(path, (await person.readFile(id, file.id)).contentBase64, 'base64');
    paths.push(path);
  }
  return paths;
}
