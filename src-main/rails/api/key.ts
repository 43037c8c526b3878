import { Failure } from '../../../src-shared/failure.ts';
import { RAIL_CARDS } from '../../../src-shared/rails.ts';
import type { RailStatus } from '../../runtime/rail.ts';
import type { RailContext } from '../rail-context.ts';

type KeyedRail = 'anthropic' | 'openai';

interface FoundKey {
  value: string;
  place: string;
}

async function findKey(context: RailContext, rail: KeyedRail): Promise<FoundKey | undefined> {
  const { secret, variable } = RAIL_CARDS[rail].key;
  const { api_key_secret: named, base_url: server } = context.settings;
  const inherited = context.env[variable]?.trim();
  const saved = named || !inherited ? (await context.secret(named ?? secret))?.trim() : undefined;
  if (saved) return { value: saved, place: 'the key that you entered' };
  // The vendor's key never stands in for the missing key of some other server.
  if (!inherited || (named && server)) return undefined;
  return { value: inherited, place: `the key in ${variable}` };
}

function howToGetKey(rail: KeyedRail): string {
  const { title, helpUrl, key } = RAIL_CARDS[rail];
  return `There is no ${title} yet. Make one at ${helpUrl} and enter it in the model settings, or set ${key.variable}.`;
}

export async function optionalKey(
  context: RailContext,
  rail: KeyedRail,
): Promise<string | undefined> {
  const key = (await findKey(context, rail))?.value;
  if (key === undefined || /^[ -~]+$/.test(key)) return key;
  const message =
    'The key holds characters that no key has. Copy it again and enter it in Settings.';
  throw new Failure('needs-owner', 'key_rejected', message);
}

export async function requiredKey(context: RailContext, rail: KeyedRail): Promise<string> {
  const key = await optionalKey(context, rail);
  if (!key) throw new Failure('needs-owner', 'key_missing', howToGetKey(rail));
  return key;
}

export async function keyStatus(context: RailContext, rail: KeyedRail): Promise<RailStatus> {
  const key = await findKey(context, rail);
  return key
    ? { installed: true, signedIn: null, detail: `Using ${key.place}. A test shows if it works.` }
    : { installed: true, signedIn: false, detail: howToGetKey(rail) };
}
