// What write.ts puts in a stored folder, and stored-data.test.ts expects to find there.
import { join } from 'node:path';

export const STORED_DATA = join(import.meta.dirname, '../../fixtures/stored-data');

/** Stands for the folder's own path in the home's list of agents. */
export const PLACE = '/stored-data';
export const AGENT_FILE = 'wren/agent.yaml';
export const BACKUP_FILE = 'wren.tollbackup';
export const PROOF_FILE = 'deal.proof.jsonl';
export const SPAN_PROOF_FILE = 'span.proof.jsonl';
export const PASSPHRASE = 'dummy passphrase of a fixture';

export const WANT = 'Make me a printable one-page list of piano tuners';
export const GOALS = {
  failed: 'Do something hard',
  waiting: 'Plan a trip',
  suspended: 'Count the ferries',
  approval: 'Write a packing list',
};
export const CHECKPOINT = { cities: ['Oslo', 'Bergen'] };
export const KNOWLEDGE = { travels_by: 'train' };
export const MEMORY = { key: 'seat', value: 'By the window' };
export const RULE = 'Split a big goal into small parts first.';
export const SECRET = { name: 'weather_api_key', value: 'dummy-key-of-a-fixture' };
export const ALL_AGENTS_CAP = 5;

/** Written beside the data, so that a migration which loses or rewrites an event is caught. */
export interface Facts {
  writtenAt: number;
  head: { seq: number; hash: string };
  /** The SHA-256 of the file that the finished deal handed in. */
  deliveredFile: string;
  /** From 0.2.0 on: a browser's session, and where alerts go. */
  away?: { session: string; alertAddress: string };
}
