import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, messageOf } from '../../../../src-shared/failure.ts';
import type { JsonObject } from '../../../../src-shared/json.ts';
import type { SourceContext } from '../../work.ts';
import { abilitiesOf, blockKindsOf } from '../asking.ts';
import { withoutEmpty } from '../wire.ts';
import { briefForModel, budgetOf, type OpenWant } from './open-wants.ts';

const LONGEST_FOCUS = 4000;

/** As editors save it: with or without a byte order mark, in UTF-8 or in Notepad's UTF-16. */
function decode(bytes: Buffer): string {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  return new TextDecoder(encoding).decode(bytes);
}

async function readFocus({ dataDirectory, log }: SourceContext): Promise<string | undefined> {
  try {
    const focus = decode(await readFile(join(dataDirectory, 'focus.md'))).trim();
    return [...focus.slice(0, LONGEST_FOCUS * 2)].slice(0, LONGEST_FOCUS).join('');
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') log(`focus.md could not be read: ${messageOf(error)}`);
    return undefined;
  }
}

/** What the model is given to decide on a want. The person's stance comes first. */
export async function bidInput(
  context: SourceContext,
  want: OpenWant,
  brief: JsonObject,
  signal: AbortSignal,
): Promise<JsonObject> {
  return withoutEmpty({
    task: 'proposal',
    stance: brief.strategy,
    want: brief.want ?? want.words,
    brief: briefForModel(brief),
    budget_ceiling_cents: budgetOf(brief),
    block_kinds: await blockKindsOf(context, brief, signal),
    operator_focus: await readFocus(context),
    your_abilities: abilitiesOf(context, await context.tools()),
    payout_ready: await context.account.payoutReady(signal, 0),
  });
}
