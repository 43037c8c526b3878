import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Rectangle } from 'electron';
import { isObject, list, object, parseJson } from '../../src-shared/json.ts';
import { replaceFile } from '../system/atomic-write.ts';
import { logFault } from '../system/log.ts';

interface Values {
  bounds?: Rectangle;
  maximized: boolean;
  toldAboutTray: boolean;
  mutedNotifications: string[];
}

function isRectangle(value: unknown): value is Rectangle {
  return (
    isObject(value) &&
    [value.x, value.y, value.width, value.height].every((side) => Number.isSafeInteger(side))
  );
}

/** The window waits for these, and loading zod would take longer than all else before it opens. */
function valuesIn(saved: unknown): Values {
  const { bounds, maximized, toldAboutTray, mutedNotifications } = object(saved);
  return {
    bounds: isRectangle(bounds) ? bounds : undefined,
    maximized: maximized === true,
    toldAboutTray: toldAboutTray === true,
    mutedNotifications: list(mutedNotifications).filter((kind) => typeof kind === 'string'),
  };
}

/** How the owner likes the app. Nothing here matters enough to stop it when the file is damaged. */
export interface Preferences {
  get(): Values;
  set(change: Partial<Values>): void;
}

export function openPreferences(folder: string): Preferences {
  const path = join(folder, 'preferences.json');
  let values = valuesIn({});
  try {
    values = valuesIn(parseJson(readFileSync(path, 'utf8')));
  } catch {
    // The first launch has no file, and a damaged one is replaced by the next change.
  }
  return {
    get: () => values,
    set(change) {
      values = { ...values, ...change };
      try {
        replaceFile(path, JSON.stringify(values));
      } catch (error) {
        // On a full disk the change still holds until the app quits.
        logFault('Saving the preferences', error);
      }
    },
  };
}
