import type { ModelSettings } from '../../src-shared/config.ts';
import { InputError } from '../../src-shared/failure.ts';
import type { Rail } from '../runtime/rail.ts';
import type { RailContext } from './rail-context.ts';

type RailFactory = (context: RailContext) => Promise<Rail>;

const RAILS: Partial<Record<ModelSettings['adapter'], RailFactory>> = {
  demo: async () => (await import('./demo/index.ts')).createDemoBrain(),
  module: async (context) => (await import('./module.ts')).loadModuleRail(context),
};

/** Makes no call and needs no key or program yet: what is missing is reported by the first call. */
export async function createRail(context: RailContext): Promise<Rail> {
  const factory = RAILS[context.settings.adapter];
  if (!factory)
    throw new InputError('unknown_rail', `No rail is named ${context.settings.adapter}.`);
  return factory(context);
}
