import { join } from 'node:path';
import type { z } from 'zod';
import { modelSettings } from '../../src-shared/config.ts';
import { InputError } from '../../src-shared/failure.ts';
import { createRail } from '../rails/index.ts';
import { describeIssues } from '../runtime/capability.ts';
import { systemClock } from '../system/clock.ts';
import type { Rail } from '../runtime/rail.ts';
import { defaultHome } from '../core/machine.ts';

export type RailSettings = z.input<typeof modelSettings>;

/** A built-in rail, from the keys of `model` in `agent.yaml`. Without `apiKey` it uses the vendor's variable. */
export async function openRail(
  given: RailSettings,
  { apiKey }: { apiKey?: string } = {},
): Promise<Rail> {
  const parsed = modelSettings.safeParse(apiKey ? { ...given, api_key_secret: 'api_key' } : given);
  if (!parsed.success)
    throw new InputError(
      'bad_rail',
      `The rail's settings are wrong: ${describeIssues(parsed.error)}`,
    );
  return createRail({
    settings: parsed.data,
    env: process.env,
    clock: systemClock,
    directory: process.cwd(),
    workDirectory: join(defaultHome(process.env), 'cli-rail'),
    secret: () => Promise.resolve(apiKey),
  });
}
