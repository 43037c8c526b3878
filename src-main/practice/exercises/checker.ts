/** Checks an exercise's final hand-in, whoever plays the person. */
import { InputError } from '../../../src-shared/failure.ts';
import { forkHelper, HelperPool } from '../../system/helper-pool.ts';
import type { Market } from '../state/market.ts';
import type { Deal, HandIn, Step, Want } from '../state/model.ts';
import { activeDeal, openItems, openStep, waitingHandIn } from '../state/queries.ts';
import { wordsOf } from '../steps/documents.ts';
import { filesOf, readFile } from '../steps/files.ts';
import { exerciseFiles, judge } from './catalog.ts';
import type { OpenerJobs } from './opener-process.ts';
import type { OpenedFile } from './work.ts';

const SECONDS_PER_FILE = 60;
const MOST_FILES = 12;

/** A step that waits on one of these runs only if something went wrong, so the work must not rest on it. */
const FALLBACK_OUTCOMES = ['no', 'not_done', 'replied'];

const willHandIn = ({ state, who, declared, onlyIf }: Step): boolean =>
  state === 'upcoming' &&
  who === 'agent' &&
  !declared?.byPlatform &&
  !FALLBACK_OUTCOMES.includes(onlyIf?.outcome ?? '');

function isFinal(deal: Deal, step: Step, handIn: HandIn): boolean {
  const round = step.handIns.filter(({ state }) => state === 'approved').length + 1;
  const hasMoreRounds =
    step.repeats?.cadence === 'rounds' && !handIn.lastRound && round !== step.repeats.total;
  return !hasMoreRounds && openItems(step).length <= 1 && !deal.steps.some(willHandIn);
}

/** The hand-in whose checks have yet to run. An earlier step's is not expected to hold the result. */
export function awaitsChecks(want: Want): HandIn | undefined {
  const deal = activeDeal(want);
  const step = openStep(deal);
  const handIn = step && waitingHandIn(step);
  if (!want.exercise || !deal || !handIn || handIn.verdicts) return undefined;
  return isFinal(deal, step, handIn) ? handIn : undefined;
}

/** From every step and try, since a mend need not repeat the rest. A file gives way to a newer one of its name. */
function delivered(
  market: Market,
  deal: Deal,
): { words: string[]; files: { type: string; bytes: Buffer }[] } {
  const kept = filesOf(deal).filter(({ from, hostedAt }) => from === 'agent' && !hostedAt);
  const newest = kept.filter(
    (file) => file === kept.findLast(({ filename }) => filename === file.filename),
  );
  return {
    words: deal.steps
      .flatMap(({ handIns }) => handIns)
      .flatMap(({ note, title, blocks }) => [
        note,
        title ?? '',
        ...blocks.map((block) => block.title ?? ''),
        wordsOf(blocks),
      ]),
    files: newest
      .slice(-MOST_FILES)
      .map(({ id, type }) => ({ type, bytes: readFile(market, newest, id).bytes })),
  };
}

/** Returns the way to stop. A hand-in that a stop leaves unchecked is checked at the next start. */
export function startChecker(
  market: Market,
  onError: (error: unknown) => void,
): () => Promise<void> {
  const pool = new HelperPool<OpenerJobs>({
    start: () => forkHelper('opener-process', import.meta.url),
  });
  const stopped = new AbortController();
  const { signal } = stopped;
  const underWay = new Set<string>();

  async function check({ id, exercise }: Want, deal: Deal, handInId: string): Promise<void> {
    if (!exercise) return;
    const { words, files } = delivered(market, deal);
    const logo =
      exerciseFiles(exercise).find(({ filename }) => filename === 'logo.png')?.bytes ?? undefined;
    const opened: OpenedFile[] = [];
    for (const file of files) {
      try {
        opened.push(
          await pool.run('open', { ...file, logo }, { signal, seconds: SECONDS_PER_FILE }),
        );
      } catch (error) {
        // To the person, a file that does not open is one that they were not given.
        if (!(error instanceof InputError)) throw error;
      }
    }
    signal.throwIfAborted();
    const text = [...words, ...opened.map((file) => file.text)].join('\n');
    market.transact(() => {
      const handIn = awaitsChecks(market.want(id));
      if (handIn?.id === handInId) handIn.verdicts = judge(exercise, { files: opened, text });
    });
  }

  function consider(want: Want): void {
    const [deal, handIn] = [activeDeal(want), awaitsChecks(want)];
    if (!deal || !handIn || underWay.has(handIn.id)) return;
    underWay.add(handIn.id);
    // A commit's listeners must all hear of it before another begins.
    void Promise.resolve()
      .then(() => check(want, deal, handIn.id))
      .catch((error: unknown) => signal.aborted || onError(error))
      .finally(() => underWay.delete(handIn.id));
  }

  market.transact(() => market.liveWants()).forEach(consider);
  const stopListening = market.onCommit(({ wants }) => wants.forEach(consider));
  return () => {
    stopListening();
    stopped.abort();
    return pool.close();
  };
}
