// The least that keeping a record can cost: a commit for the call and one for its result.
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { LAST_WORDS } from '../script.js';

export function prepare({ script, folder }) {
  const database = new Sqlite(join(folder, 'events.sqlite3'));
  database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
  database.exec('CREATE TABLE events (seq INTEGER PRIMARY KEY, kind TEXT, payload TEXT)');
  const insert = database.prepare('INSERT INTO events (kind, payload) VALUES (?, ?)');
  return {
    run() {
      for (let call = script.nextCall(); call; call = script.nextCall()) {
        insert.run('call', JSON.stringify(call));
        insert.run('result', JSON.stringify(script.runTool(call.args)));
      }
      return LAST_WORDS;
    },
    close: () => database.close(),
  };
}
