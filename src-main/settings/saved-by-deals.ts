import type { SavedByDeal, SavedKind } from '../../src-shared/apart.ts';
import { InputError } from '../../src-shared/failure.ts';
import type { WantRound } from '../../src-shared/market.ts';
import { databaseMemory, remember } from '../capabilities/memory.ts';
import { knowledgeNamespaceOf } from '../config/run-settings.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { recordOwnerAction } from '../core/owner-action.ts';
import { DealEntries } from '../runtime/deal-entries.ts';
import { sha256 } from '../runtime/event-hash.ts';
import { MOST_KNOWLEDGE_BYTES } from '../runtime/knowledge.ts';

const MOST_LISTED = 200;

interface Row extends WantRound {
  title: string | null;
  kind: SavedKind;
  key: string;
  value: string;
}

const idOf = ({ want, round, kind, key, value }: Row): string =>
  sha256(JSON.stringify([want, round, kind, key, value])).slice(0, 20);

function newestRows({ store }: AgentCore): Row[] {
  return store.database.all<Row>(
    `SELECT want, round, title, kind, key, value FROM deal_entries LEFT JOIN deals USING (want, round)
     WHERE value IS NOT NULL ORDER BY deal_entries.rowid DESC LIMIT ?`,
    MOST_LISTED,
  );
}

const namespaceOf = (core: AgentCore): string => knowledgeNamespaceOf(core.config()) ?? '';

/** Knowledge is JSON, and a plain sentence reads better without its quotes. */
function readable({ kind, value }: Row): string {
  return kind === 'knowledge' && value.startsWith('"') ? (JSON.parse(value) as string) : value;
}

/** Newest first. */
export function savedByDeals(core: AgentCore): SavedByDeal[] {
  const { runs, database } = core.store;
  const ownersKeys = {
    knowledge: Object.keys(runs.knowledge(namespaceOf(core)).data),
    memory: [...databaseMemory(database).entries()].map(([key]) => key),
  };
  return newestRows(core).map((row) => ({
    id: idOf(row),
    deal: row.title,
    kind: row.kind,
    key: row.key,
    value: readable(row),
    replaces: ownersKeys[row.kind].includes(row.key),
  }));
}

function addToKnowledge(core: AgentCore, { key, value }: Row): void {
  const { runs } = core.store;
  const { data, revision } = runs.knowledge(namespaceOf(core));
  const more = { ...data, [key]: JSON.parse(value) as unknown };
  if (Buffer.byteLength(JSON.stringify(more)) > MOST_KNOWLEDGE_BYTES)
    throw new InputError(
      'knowledge-full',
      'The agent’s knowledge has no room for this. Give it a goal to shorten what it knows.',
    );
  runs.saveKnowledge(namespaceOf(core), more, revision);
}

/** Takes a fact from its deal. One that is kept becomes the owner's, so every deal and goal has it. */
export function settleSaved(core: AgentCore, id: string, verdict: 'keep' | 'forget'): void {
  const { database } = core.store;
  database.transaction(() => {
    const row = newestRows(core).find((each) => idOf(each) === id);
    if (!row)
      throw new InputError(
        'changed',
        'No fact has that id: its deal may have changed it. Read the list again.',
      );
    const { want, round, kind, key, value } = row;
    if (verdict === 'keep' && kind === 'memory') remember(databaseMemory(database), key, value);
    if (verdict === 'keep' && kind === 'knowledge') addToKnowledge(core, row);
    new DealEntries(database, row, kind).undo(key);
    const summary = `${verdict === 'keep' ? 'Kept for all work' : 'Forgot'} a fact that a deal saved`;
    recordOwnerAction(core, `${verdict}_saved`, summary, { want, round, kind });
  });
}
