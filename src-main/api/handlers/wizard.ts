import { InputError } from '../../../src-shared/failure.ts';
import type { wizardCommands } from '../../../src-shared/ipc/wizard.ts';
import {
  cardOf,
  checkAnswers,
  type FieldProblem,
  type SetupAnswers,
  type SetupState,
  shownAnswers,
} from '../../../src-shared/onboarding.ts';
import { serverOf } from '../../config/key-name.ts';
import type { SetupProgress, Wizard } from '../../setup/index.ts';
import type { Context, Handlers } from '../handler.ts';

export async function wizardOf({ harness, client }: Context): Promise<Wizard> {
  const { Wizard } = await import('../../setup/index.ts');
  return new Wizard(harness, client.name);
}

async function advance(
  context: Context,
  step: (wizard: Wizard, progress: SetupProgress) => Promise<SetupState>,
): Promise<SetupState> {
  const wizard = await wizardOf(context);
  const { api, client } = context;
  function onProgress(state: SetupState): void {
    if (state.step !== 'checking') return;
    client.wizard.checks = state;
    wizard.save({ answers: {}, ...wizard.draft(), page: 'ready' });
    api.changed('wizard');
  }
  if (client.wizard.step) return client.wizard.step;
  const { signal } = (client.wizard.stop = new AbortController());
  return (client.wizard.step = step(wizard, { onProgress, signal })
    .catch((error: unknown) => {
      throw signal.aborted ? new InputError('cancelled', 'Stopped.') : error;
    })
    .finally(() => {
      client.wizard.step = client.wizard.checks = undefined;
      api.changed('wizard', 'agents');
    }));
}

async function stop({ client }: Context): Promise<void> {
  client.wizard.stop?.abort();
  // Its outcome goes to whoever began it.
  await Promise.allSettled([client.wizard.step]);
}

async function missingKey(answers: SetupAnswers, context: Context): Promise<FieldProblem[]> {
  const card = cardOf(answers.rail);
  const isMissing =
    card?.access === 'key' &&
    !serverOf(answers.rail, answers.modelUrl) &&
    !context.harness.machine.env[card.key?.variable ?? ''] &&
    !(await (await wizardOf(context)).keptKey(answers));
  return isMissing ? [{ field: 'apiKey', message: 'Paste your API key.' }] : [];
}

export const wizardHandlers: Handlers<typeof wizardCommands> = {
  async 'wizard.place'(_args, context) {
    const wizard = await wizardOf(context);
    const draft = wizard.draft();
    return { draft, committed: draft?.page === 'ready' || wizard.isCommitted() };
  },

  'wizard.save': async ({ draft }, context) => (await wizardOf(context)).save(draft),
  'wizard.lookUpToken': async ({ token }, context) => (await wizardOf(context)).lookUpToken(token),
  'wizard.checks': (_args, { client }) => client.wizard.checks ?? null,
  'wizard.stop': (_args, context) => stop(context),
  'wizard.hasKeychain': async (_args, context) => (await wizardOf(context)).hasKeychain(),

  'wizard.hasKey': async ({ answers }, context) =>
    (await (await wizardOf(context)).keptKey(answers)) !== undefined,

  'wizard.check': async ({ answers, hasKey }, context) => [
    ...checkAnswers(shownAnswers(answers)),
    ...(hasKey ? [] : await missingKey(answers, context)),
  ],

  async 'wizard.close'({ discard }, context) {
    await stop(context);
    await (await wizardOf(context)).close({ discard });
    context.api.changed('agents');
  },

  async 'wizard.reopen'({ agentId }, context) {
    await stop(context);
    await (await wizardOf(context)).reopen(await context.harness.agent(agentId));
  },

  'wizard.submit': ({ secrets }, context) =>
    advance(context, (wizard, progress) => wizard.submit(secrets, progress)),

  'wizard.confirm': ({ digest }, context) =>
    advance(context, (wizard, progress) => wizard.confirm(digest, progress)),

  'wizard.giveToken': ({ token }, context) =>
    advance(context, (wizard, progress) => wizard.giveToken(token, progress)),

  async 'wizard.goLive'({ agentId }, context) {
    await stop(context);
    await (await wizardOf(context)).goLive(await context.harness.agent(agentId), 'rail');
  },
};
