import { createDemoBrain } from '../../../../src-main/rails/demo/index.ts';
import { answer, callTool, say, scriptedRail } from '../../../../src-main/rails/scripted.ts';
import { type Clock, localDay } from '../../../../src-main/system/clock.ts';
import { Failure } from '../../../../src-shared/failure.ts';
import type { Dice } from './dice.ts';

export const DEAREST_CALL_USD = 0.05;

const NONSENSE = [
  say('Let me think about that for a while.'),
  say(''),
  say('I would send {"status": "done"} if my owner agreed.'),
  { text: '{"result": "The first of th', cutOff: true },
  answer({ mood: 'fine' }),
  callTool('no.such_tool'),
  callTool('submit_step_outcome', { note: 7 }),
  callTool('wake.set_timer', { seconds: 600 }),
];

/** The demo brain with a price and with faults. It keeps its own bill, as a vendor would. */
export function faultyModel(roll: Dice, clock: Clock, onCall: () => void) {
  const brain = createDemoBrain();
  const model = {
    outage: undefined as Failure | undefined,
    isSignedOut: false,
    /** How many of its next replies make no sense. */
    nonsense: 0,
    /** Words of the wants on which every call is refused. */
    refusesWants: new Set<string>(),
    calls: 0,
    billByDay: new Map<number, number>(),
    billToday: () => model.billByDay.get(localDay(clock.now()).start) ?? 0,
  };
  const rail = scriptedRail(async (request, { signal }) => {
    onCall();
    signal.throwIfAborted();
    if (model.outage) return model.outage;
    if (model.isSignedOut) return new Failure('needs-owner', 'signed_out', 'Sign in to the model.');
    model.calls += 1;
    const prompt = model.refusesWants.size > 0 ? JSON.stringify(request.messages) : '';
    if ([...model.refusesWants].some((words) => prompt.includes(words)))
      return new Failure('attempt', 'bad_request', 'The vendor refused the request.');

    const isNonsense = model.nonsense > 0;
    if (isNonsense) model.nonsense -= 1;
    const reply = isNonsense ? roll.oneOf(NONSENSE) : await brain.invoke(request, signal);
    const usd = (roll.between(1, 5) * DEAREST_CALL_USD) / 5;
    model.billByDay.set(localDay(clock.now()).start, model.billToday() + usd);
    return { ...reply, cost: { usd, basis: 'metered' } };
  });
  return Object.assign(model, { rail });
}
