import type { Database } from '../runtime/database.ts';
import type { State } from '../runtime/storage.ts';

/** `database` is asked for on each use, so that it may open late. */
export function createState(database: () => Database): State {
  const read = (key: string): string | undefined =>
    database().get<{ value: string }>('SELECT value FROM state WHERE key = ?', key)?.value;
  return {
    get<Value>(key: string): Value | undefined {
      const json = read(key);
      return json === undefined ? undefined : (JSON.parse(json) as Value);
    },
    set(key, value) {
      const json = value === undefined ? undefined : JSON.stringify(value);
      if (json === read(key)) return;
      if (json === undefined) database().run('DELETE FROM state WHERE key = ?', key);
      else database().run('REPLACE INTO state (key, value) VALUES (?, ?)', key, json);
    },
  };
}
