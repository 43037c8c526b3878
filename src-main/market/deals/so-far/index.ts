import type { JsonObject } from '../../../../src-shared/json.ts';
import type { WantRound } from '../../../../src-shared/market.ts';
import type { RunResult } from '../../../../src-shared/run.ts';
import { withoutEmpty } from '../../../bench/wire.ts';
import { dealOf } from '../../../runtime/deal-of.ts';
import { CHARACTERS_PER_TOKEN } from '../../../runtime/folded-blocks.ts';
import type { RunSpec } from '../../../runtime/run-spec.ts';
import { withoutOtherDeals } from '../../other-deals.ts';
import { ABOUT_THE_RECORD, KEEP_NOTES } from '../../prompts/deal-so-far.ts';
import type { Dispatch, SourceContext } from '../../work.ts';
import { ownRecord } from '../own-record.ts';
import { notesForRun } from '../owner-notes.ts';
import { DealFolder } from './deal-folder.ts';
import { historyOf } from './history.ts';
import { fitHistory, fitTexts } from './overflow.ts';
import { Shown } from './shown.ts';
import { termsOf } from './terms.ts';

/** In bytes. The history is paid for on every call, so a large window does not make it longer. */
const MOST_FOR_HISTORY = 48_000;
const LEAST_FOR_INPUT = 24_000;
/** Shares of the prompt's budget. The rest is for the tools, the instructions and the work. */
const HISTORY_SHARE = 0.2;
const INPUT_SHARE = 0.45;

interface Situation {
  context: SourceContext;
  dispatch: Dispatch;
  folder: DealFolder;
  /** What the run's input holds already. */
  shown: Shown;
  room: number;
}

/** A run's own checkpoint is in its wake, so only that of earlier work is given. */
function lastCheckpoint({ context, dispatch }: Situation, deal: WantRound): JsonObject | undefined {
  const newest = { ...deal, newestFirst: true, limit: 1 };
  const [saved] = context.store.journal.read({ ...newest, kinds: ['checkpoint.saved'] });
  return saved?.dispatch === dispatch.id ? undefined : saved?.payload.data;
}

/** Each part leaves out what the input, or a part before it, shows. */
async function dealSoFar(situation: Situation, deal: WantRound): Promise<JsonObject> {
  const { context, folder, shown, room } = situation;
  return withoutEmpty({
    ...termsOf(context, deal, shown),
    ...(await fitHistory(await historyOf(context.store, deal, shown, folder), room, folder)),
    last_checkpoint: lastCheckpoint(situation, deal),
    notes: await folder.notes(room / 2),
    ...folder.listing(shown),
  });
}

/** A run of a dispatch, given the deal so far and, if it bids, the agent's own record. */
export async function runOfDeal(
  context: SourceContext,
  dispatch: Dispatch,
  label: string,
  spec: RunSpec,
): Promise<RunResult> {
  const deal = dealOf(dispatch.work);
  const folder = new DealFolder(context.store.artifacts, dispatch.folder);
  const budget = (await context.promptBudget()) * CHARACTERS_PER_TOKEN;
  const room = Math.min(MOST_FOR_HISTORY, budget * HISTORY_SHARE);
  const situation = { context, dispatch, folder, room, shown: new Shown(spec.input) };
  const record = spec.purpose === 'bid' || dispatch.work.isBid ? ownRecord(context) : undefined;
  const added = withoutEmpty({
    deal_so_far: deal && (await dealSoFar(situation, deal)),
    your_record: record,
  });
  const given = await fitTexts(
    // Before a text is divided, or half of a secret would not be known for one.
    context.store.redactor.scrub(withoutOtherDeals(spec.input ?? {})),
    Math.max(LEAST_FOR_INPUT, budget * INPUT_SHARE - room),
    folder,
  );

  const has = (tool: string): boolean => spec.tools.some(({ name }) => name === tool);
  const needsReader = folder.holdsOverflow && !has('files.read');
  const reader = needsReader
    ? (await context.tools()).filter(({ name }) => name === 'files.read')
    : [];
  const goal = [spec.goal, deal && has('files.write') && KEEP_NOTES, record && ABOUT_THE_RECORD];
  return dispatch.run(label, {
    ...spec,
    goal: goal.filter(Boolean).join('\n\n'),
    input: { ...given, ...added },
    tools: [...spec.tools, ...reader],
    operatorMessages: deal && notesForRun(context.store, deal),
  });
}
