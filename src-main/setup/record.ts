import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../src-shared/failure.ts';
import { parseJson } from '../../src-shared/json.ts';
import { replaceFile } from '../system/atomic-write.ts';

const body = z.record(z.string(), z.unknown());

const setupRecord = z.object({
  /** False until the agent has its identity and has passed its checks once. */
  finished: z.boolean().optional(),
  /** The token came from the owner, so this agent must never register. */
  tokenGiven: z.boolean().optional(),
  /** The `agent.yaml` of the practice agent that this one goes live from. */
  basedOn: z.string().optional(),
  connectCode: z.string().optional(),
  /** What the bench last validated and the owner was shown. */
  shown: body.optional(),
  /** Written before the registration leaves. From then on only these bytes may be sent. */
  sent: body.optional(),
  canaryPassed: z.boolean().optional(),
  /** When the backup that this folder was restored from was made. ISO time. */
  restoredFrom: z.string().optional(),
});

/** How far a setup has come, beyond what `agent.yaml` and the secret store show. */
export type SetupRecord = z.output<typeof setupRecord>;

const FILE = 'setup.json';

/** Undefined for an agent that was set up by hand or by the Python harness. */
export function readSetupRecord(dataDirectory: string): SetupRecord | undefined {
  const path = join(dataDirectory, FILE);
  if (!existsSync(path)) return undefined;
  const parsed = setupRecord.safeParse(parseJson(readFileSync(path, 'utf8')));
  if (parsed.success) return parsed.data;
  throw new InputError(
    'setup_record_damaged',
    `${path} is damaged. Delete it, then run \`toll-harness init --resume\`.`,
  );
}

export function updateSetupRecord(dataDirectory: string, change: SetupRecord): void {
  const record = { ...readSetupRecord(dataDirectory), ...change };
  replaceFile(join(dataDirectory, FILE), `${JSON.stringify(record, null, 2)}\n`);
}
