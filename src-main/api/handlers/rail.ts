import type { railCommands } from '../../../src-shared/ipc/rail.ts';
import { cleanPasted } from '../../../src-shared/onboarding.ts';
import type { RailDraft } from '../../../src-shared/rails.ts';
import type { RailChoice } from '../../../src-shared/settings.ts';
import type { RailSetup } from '../../settings/index.ts';
import type { Context, Handlers } from '../handler.ts';
import { wizardOf } from './wizard.ts';

const settings = () => import('../../settings/index.ts');

async function railOf(
  {
    agentId,
    choice,
    key,
    fallback,
  }: { agentId?: string; choice: RailChoice; key?: string; fallback?: number },
  context: Context,
): Promise<{ setup: RailSetup; draft: RailDraft; key: string | undefined }> {
  const { harness } = context;
  const agent = agentId ? await harness.agent(agentId) : undefined;
  const { createRailSetup, draftOf, fallbackDraft } = await settings();
  const draft =
    agent && fallback !== undefined
      ? fallbackDraft(agent, fallback, choice)
      : draftOf(choice, agent);
  // With no agent yet, a test uses the key that the wizard would submit.
  const used =
    cleanPasted(key) ?? (agent ? undefined : await (await wizardOf(context)).keptKey(choice));
  return { setup: createRailSetup(harness.machine, agent), draft, key: used };
}

export const railHandlers: Handlers<typeof railCommands> = {
  'rail.detectAll': async (_args, { harness }) =>
    (await settings()).createRailSetup(harness.machine).detectAll(),

  async 'rail.detect'(args, context) {
    const { setup, draft, key } = await railOf(args, context);
    return setup.detect(draft, { key });
  },

  async 'rail.models'(args, context) {
    const { setup, draft, key } = await railOf(args, context);
    return setup.listModels(draft, { key });
  },

  'rail.test': (args, context) =>
    context.client.jobs.run(args.jobId, async ({ signal }) => {
      const { setup, draft, key } = await railOf(args, context);
      const outcome = await setup.test(draft, { key, signal });
      signal.throwIfAborted();
      return outcome;
    }),

  'rail.install': (args, context) =>
    context.client.jobs.run(args.jobId, async (job) => {
      const { setup, draft } = await railOf(args, context);
      const onOutput = (text: string): void =>
        job.report({ label: text.trim().split('\n').at(-1) || 'Installing…' });
      await setup.install(draft, { signal: job.signal, onOutput });
    }),

  'rail.signIn': (args, context) =>
    context.client.jobs.run(args.jobId, async (job) => {
      const { setup, draft } = await railOf(args, context);
      await setup.signIn(draft, { signal: job.signal, onLink: (label) => job.report({ label }) });
    }),

  'rail.save': async ({ agentId, choice, key }, { harness }) =>
    (await settings()).saveRail(await harness.agent(agentId), choice, key),

  'rail.fallbacks': async ({ agentId }, { harness }) =>
    (await settings()).readFallbacks(await harness.agent(agentId)),

  'rail.saveFallback': async ({ agentId, ...form }, { harness }) =>
    (await settings()).saveFallback(await harness.agent(agentId), form),

  'rail.orderFallbacks': async ({ agentId, places }, { harness }) =>
    (await settings()).orderFallbacks(await harness.agent(agentId), places),
};
