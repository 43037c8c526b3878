import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { stepIterationsOf } from '../../../src-shared/config.ts';
import { isObject, type JsonObject, list } from '../../../src-shared/json.ts';
import type { ModelControl } from '../../runtime/control.ts';
import { REFUSED } from '../../runtime/rail.ts';
import { isInside } from '../../runtime/run-files.ts';
import { keepsFormerPrompts } from '../../core/former-prompts.ts';
import { runOfDeal } from '../deals/so-far/index.ts';
import { meansOf } from '../account/means.ts';
import { leanTools } from '../lean-tools.ts';
import { ABOUT_ABILITIES, abilitiesOf } from '../prompts/abilities.ts';
import { fileWork } from '../prompts/file-work.ts';
import { ITEM_GOAL, ITEM_SYSTEM, missingFileProblem, PAYOUT_NOT_READY } from '../prompts/item.ts';
import { timeLimit } from '../dispatch/time-limit.ts';
import type { Dispatch, SourceContext } from '../work.ts';
import { failedAnswer, packOrFail, pathToAttach, whyTooLarge } from './answers.ts';
import type { PackedAnswer } from '../../core/runner-commands.ts';
import { downloadFiles } from './downloads.ts';
import { endingCallsAsAnswers } from './ending-calls.ts';
import type { Item } from './envelope.ts';
import { asksForWork, type Delivery, isBid, itemVariables, promisesWork } from './item.ts';

/** An item ends in its answer, and the bench's person is reached only through the bench. */
const NOT_FOR_ITEMS = /^(result\.|human\.|wake\.)/;

function withVariables(variables: Record<string, string>): ModelControl {
  return {
    name: 'item-variables',
    wrap: (call, next) => next({ ...call, request: { ...call.request, variables } }),
  };
}

function findFileProblem(answer: JsonObject, folder: string): string | undefined {
  const sizes: number[] = [];
  for (const path of list(answer.files).flatMap((entry) => pathToAttach(entry) ?? [])) {
    const file = resolve(folder, path);
    const isOwn = !path.includes('\0') && isInside(folder, file);
    const stats = isOwn ? statSync(file, { throwIfNoEntry: false }) : undefined;
    if (!stats?.isFile()) return missingFileProblem(path);
    sizes.push(stats.size);
  }
  return whyTooLarge(answer, sizes);
}

function ownWordsOf(
  { want, round = 1 }: Dispatch['work'],
  { store }: SourceContext,
): string | undefined {
  const [read] = want
    ? store.journal.read({ want, round, kinds: ['deal.want_read'], limit: 1 })
    : [];
  return read?.payload.own_words;
}

/** For an answer that is made again because the owner returned it. */
export interface Again {
  prefix: string;
  returned?: JsonObject;
}

/** One run of the agent's own model. What goes wrong reaches the bench only as a short, fixed reason. */
export async function answerByModel(
  item: Item,
  limitMs: number,
  context: SourceContext,
  dispatch: Dispatch<Delivery>,
  { prefix, returned }: Again = { prefix: '' },
): Promise<PackedAnswer> {
  const { artifacts } = context.store;
  const { raw } = dispatch.work.data;
  const files = await dispatch.once('files', () =>
    downloadFiles(item.context, item.about?.step_id, context, dispatch),
  );
  const payoutReady = isBid(item)
    ? await dispatch.once(
        'payout',
        async () => (await context.account.me(dispatch.signal)).payout?.ready,
      )
    : undefined;
  const tools = (await context.tools()).filter(({ name }) => !NOT_FOR_ITEMS.test(name));
  const means = await meansOf(context, tools);
  const keepsOwnWords =
    asksForWork(item) && keepsFormerPrompts(context.store.state, context.config());
  const goal = [
    ITEM_GOAL,
    promisesWork(item) && ABOUT_ABILITIES,
    asksForWork(item) && fileWork(means),
  ];
  const { status, result } = await runOfDeal(context, dispatch, `${prefix}answer`, {
    purpose: 'item',
    title: dispatch.work.summary,
    goal: goal.filter(Boolean).join('\n\n'),
    system: ITEM_SYSTEM,
    input: {
      id: item.id,
      kind: item.kind,
      do: raw.do,
      about: raw.about,
      due_at: raw.due_at,
      context: raw.context,
      refs: raw.refs,
      ...(keepsOwnWords && { want_in_own_words: ownWordsOf(dispatch.work, context) }),
      ...(files.length > 0 && { files }),
      ...(payoutReady === false && { payout: PAYOUT_NOT_READY }),
      ...(promisesWork(item) && { your_abilities: abilitiesOf(context.config(), means) }),
      ...(dispatch.lastRefusal && { last_refusal: dispatch.lastRefusal }),
      ...(returned && { returned_by_owner: returned }),
      answer: raw.answer,
    },
    tools: leanTools(context, tools),
    finish: {
      by: 'answer',
      ownLines: true,
      check: (answer) => findFileProblem(answer, artifacts.folder(dispatch.folder)),
    },
    maxIterations: item.kind === 'step' ? stepIterationsOf(context.config()) : undefined,
    controls: {
      run: [timeLimit(limitMs)],
      model: [endingCallsAsAnswers, withVariables(itemVariables(item, context.configPath))],
    },
  });

  const answer = result?.answer;
  if (result?.error === 'time_limit') return failedAnswer('The agent ran out of time.');
  if (result?.error === REFUSED.content)
    return item.kind === 'proposal_request'
      ? { body: { decline: 'This one is not for me.' }, files: [] }
      : failedAnswer("The agent's model refused this content.");
  if (status === 'limit_reached') return failedAnswer('The agent reached its limit of turns.');
  if (!isObject(answer)) return failedAnswer('The agent gave no usable answer.');
  const log = (problem: string): void => context.log(`Item ${item.id}: ${problem}`);
  return dispatch.once(`${prefix}packed`, () =>
    packOrFail(answer, artifacts, log, artifacts.folder(dispatch.folder)),
  );
}
