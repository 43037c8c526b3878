import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../../src-shared/json.ts';

const bounds = z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() });

const schema = z.object({
  bounds: bounds.optional().catch(undefined),
  maximized: z.boolean().catch(false),
  toldAboutTray: z.boolean().catch(false),
  mutedNotifications: z.array(z.string()).catch([]),
});

type Values = z.output<typeof schema>;

/** How the owner likes the app. Nothing here matters enough to stop it when the file is damaged. */
export interface Preferences {
  get(): Values;
  set(change: Partial<Values>): void;
}

export function openPreferences(folder: string): Preferences {
  const path = join(folder, 'preferences.json');
  let values = schema.parse({});
  try {
    values = schema.parse(parseJson(readFileSync(path, 'utf8')));
  } catch {
    // The first launch has no file, and a damaged one is replaced by the next change.
  }
  return {
    get: () => values,
    set(change) {
      values = { ...values, ...change };
      try {
        writeFileSync(`${path}.new`, JSON.stringify(values));
        renameSync(`${path}.new`, path);
      } catch {
        // On a full disk the change still holds until the app quits.
      }
    },
  };
}
