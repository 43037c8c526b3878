import { rows } from '../../../../src-shared/json.ts';
import type { Capability } from '../../../runtime/capability.ts';
import { owesAnswer, submissionOf } from '../../deals/step-view.ts';
import { leanTools } from '../../lean-tools.ts';
import { benchToolsForStep } from '../tools/index.ts';
import type { StepAttempt } from './attempt.ts';
import { formTools } from './form-tools.ts';
import { givingUp } from './review.ts';

/** What they read is in the prompt, or their move has another tool on every step. */
const NEVER_LISTED = [
  'toll_bench.guide',
  'toll_bench.read_brief',
  'toll_bench.read_finalist_answers',
  'toll_bench.reply_step_message',
  // A step is given up with `report_parked`, which the person's next message undoes.
  'result.fail',
  'fail_step',
];

/** One tool for each move, under the name of the bench's form wherever there is one. */
function listingOn({ context, state }: StepAttempt, forms: string[]): (name: string) => boolean {
  const { view } = state;
  const hasNoForms = rows(submissionOf(view).actions).length === 0;
  const hasActForm = forms.includes('propose_act');
  const listedWhen = new Map([
    ['toll_bench.current_step', true],
    ['toll_bench.propose_act', !hasActForm],
    ['toll_bench.withdraw_act_declaration', hasActForm || hasNoForms],
    ['toll_bench.get_pack_input', /"pack[_"]/.test(JSON.stringify(view))],
    // A check-in with a blocker is how a run ends that has only asked the person something.
    ['result.complete', !forms.includes('post_work_pulse') && (hasNoForms || !owesAnswer(view))],
    // In the bench's mailbox, a reply is an act.
    ['email.reply', context.config().providers.email === 'module'],
  ]);
  return (name) =>
    !NEVER_LISTED.includes(name) &&
    (listedWhen.get(name) ?? (hasNoForms || !name.startsWith('toll_bench.')));
}

/** All that a step's run may call. `ordinary` are the agent's own tools. */
export function stepTools(attempt: StepAttempt, ordinary: readonly Capability[]): Capability[] {
  const owes = owesAnswer(attempt.state.view);
  const forms = formTools(attempt);
  const tools = [
    ...forms,
    ...benchToolsForStep(attempt),
    // Someone is waiting on a reply, so its run gets no timer and no tool with outside effects.
    ...(owes
      ? ordinary.filter(({ name, reach }) => reach !== 'outside' && name !== 'wake.set_timer')
      : ordinary.map((tool) => (tool.name === 'result.fail' ? givingUp(tool, attempt) : tool))),
  ];
  const formNames = forms.map(({ name }) => name);
  return leanTools(attempt.context, tools, listingOn(attempt, formNames));
}
