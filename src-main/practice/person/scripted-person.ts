import type { Market } from '../state/market.ts';
import type { Want } from '../state/model.ts';
import { activeDeal, openStep } from '../state/queries.ts';
import type { IncomingFile } from '../steps/sniff.ts';
import { applyAction } from './actions.ts';
import { interjection, nextMove } from './script.ts';

const SAMPLE_FILE: IncomingFile = {
  filename: 'practice-notes.txt',
  type: 'txt',
  mime: 'text/plain',
  bytes: Buffer.from('Practice: a sample file from the scripted person.\n'),
  hostedAt: null,
};

export function play(market: Market, want: Want): void {
  const move = nextMove(want);
  if (!move) return;
  const wantsFile = openStep(activeDeal(want))?.questions.some(({ format }) => format === 'file');
  applyAction(market, move, wantsFile && !want.exercise ? [SAMPLE_FILE] : []);
  const aside = interjection(want);
  if (aside) applyAction(market, aside, []);
}

/** Plays the wants that have a script. A timer exists only while a move is due. Returns the way to stop. */
export function startScriptedPerson(
  market: Market,
  delayMs: number,
  onError: (error: unknown) => void,
): () => void {
  const timers = new Map<string, NodeJS.Timeout>();

  function move(wantId: string): void {
    timers.delete(wantId);
    try {
      market.transact(() => play(market, market.want(wantId)));
    } catch (error) {
      onError(error);
    }
  }

  function consider(want: Want): void {
    if (!nextMove(want)) {
      clearTimeout(timers.get(want.id));
      timers.delete(want.id);
    } else if (!timers.has(want.id)) {
      timers.set(want.id, setTimeout(move, want.script?.delayMs ?? delayMs, want.id));
    }
  }

  market.transact(() => market.liveWants()).forEach(consider);
  const stopListening = market.onCommit(({ wants }) => wants.forEach(consider));
  return () => {
    stopListening();
    timers.forEach(clearTimeout);
  };
}
