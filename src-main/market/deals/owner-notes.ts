// What the owner says to a deal, or to one of its runs, goes to each of the deal's runs from then on.
import type { JournalEvent } from '../../../src-shared/events/index.ts';
import type { OperatorMessage } from '../../../src-shared/events/run.ts';
import { InputError } from '../../../src-shared/failure.ts';
import type { WantRound } from '../../../src-shared/market.ts';
import type { AgentCore } from '../../core/agent-core.ts';
import { wasRead } from '../../runtime/run-result.ts';
import type { Storage } from '../../runtime/storage.ts';
import { readBefore } from '../prompts/review.ts';
import { DealBook } from './deal-book.ts';

export interface OwnerNote {
  event: JournalEvent<'operator.message'>;
  isRead: boolean;
}

export function ownerNotes(store: Storage, { want, round }: WantRound): OwnerNote[] {
  const said = store.journal
    .read({ want, round, kinds: ['operator.message'] })
    .filter(({ payload }) => !payload.approval && !payload.review);
  return said
    .filter(({ payload }) => payload.repeats === undefined)
    .map((event) => ({
      event,
      isRead: said.some(
        (copy) => (copy.payload.repeats ?? copy.seq) === event.seq && wasRead(store, copy),
      ),
    }));
}

export function notesForRun(store: Storage, deal: WantRound): OperatorMessage[] {
  return ownerNotes(store, deal).map(({ event: { seq, payload }, isRead }) => ({
    message: isRead ? readBefore(payload.message) : payload.message,
    repeats: seq,
  }));
}

export function addNote(agent: AgentCore, deal: string, message: string): JournalEvent {
  if (agent.config().runtime.autonomy === 'autonomous')
    throw new InputError(
      'autonomous_agent',
      'This agent is Autonomous, so it takes no notes. Switch it to Supported first.',
    );
  const deals = new DealBook(agent.store);
  const { want, round } = deals.find(deal) ?? {};
  if (!want)
    throw new InputError('unknown_deal', `This agent has no deal ${JSON.stringify(deal)}.`);
  if (deals.isOver({ want, round }))
    throw new InputError('deal_over', 'This deal is over, so nobody would read the note.');
  const { database, journal, runs } = agent.store;
  const note = { want, round, source: 'operator', kind: 'operator.message' } as const;
  const unfinished = runs
    .list({ statuses: ['running', 'waiting'] })
    .filter(({ subject }) => subject.want === want && subject.round === round)
    .filter(({ parentRun, requestedMode }) => !parentRun && requestedMode === 'supported');
  return database.transaction(() => {
    const event = journal.append({ ...note, payload: { message } });
    for (const { id, subject } of unfinished)
      journal.append({ ...subject, ...note, run: id, payload: { message, repeats: event.seq } });
    return event;
  });
}
