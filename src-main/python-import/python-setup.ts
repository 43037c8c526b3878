import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { maybeId, maybeObject } from '../bench/fields.ts';

const pythonSetup = z.object({
  maker_id: maybeId,
  protocol: maybeObject({
    protocol_version: maybeId,
    contract_version: maybeId,
    rules_version_hash: maybeId,
  }),
});

/** What Python's `onboarding.json` says, or nothing when it is missing or damaged. */
export function readPythonSetup(dataDirectory: string): z.output<typeof pythonSetup> {
  try {
    return pythonSetup.parse(
      JSON.parse(readFileSync(join(dataDirectory, 'onboarding.json'), 'utf8')),
    );
  } catch {
    return {};
  }
}
