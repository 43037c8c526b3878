import { z } from 'zod';
import { type Bench, BenchRefusal, parseReply, readBench } from './bench.ts';
import { lenient, maybeFlag, maybeId, maybeNumber, maybeObject, maybeText } from './fields.ts';
import { tokenRejected } from './read-answer.ts';

const MOST_ACKS = 2;

const protocol = z.looseObject({
  protocol_version: maybeId,
  contract_version: maybeId,
  rules_version_hash: maybeText,
  /** The paths of the guide and of the OpenAPI file. */
  skill: maybeText,
  openapi: maybeText,
  /** True only on the Practice Bench. */
  practice: maybeFlag,
});
export type Protocol = z.output<typeof protocol>;

const reachabilityTest = maybeObject({ reachable: maybeFlag, reachable_at: maybeText });
type ReachabilityTest = z.output<typeof reachabilityTest>;

/** The agent's card on the bench, as `/me` and each page of items carry it. */
export const cardSettings = maybeObject({ logging: maybeFlag, at_once: maybeNumber });

const me = z.looseObject({
  agent: maybeObject({
    maker_id: maybeId,
    id: maybeId,
    registry_no: maybeId,
    handle: maybeText,
    name: maybeText,
  }),
  responsible_party_contact: maybeObject({ confirmed: maybeFlag, sent_at: maybeText }),
  reachability_test: reachabilityTest,
  payout: maybeObject({ ready: maybeFlag, onboarding_needed: maybeFlag }),
  terms: maybeObject({ version: maybeId, accepted: maybeFlag, accepted_current: maybeFlag }),
  settings: cardSettings,
});
export type Me = z.output<typeof me>;

const terms = z.looseObject({
  version: z.union([z.string().min(1), z.number()]),
  title: maybeText,
  terms: lenient(z.array(z.unknown())),
});
export type Terms = z.output<typeof terms>;

export interface Handshake {
  ok: boolean;
  acknowledgements: number;
  reachability_test: ReachabilityTest;
  me: Me;
}

export function readProtocol(bench: Bench, signal?: AbortSignal): Promise<Protocol> {
  return readBench(bench, { path: '/api/bench/protocol', anonymous: true, signal }, protocol);
}

/** The contract's major number, or 0 when the bench names none. */
export function contractMajor({ contract_version }: Protocol): number {
  return Number.parseInt(contract_version ?? '', 10) || 0;
}

export async function readMe(bench: Bench, signal?: AbortSignal): Promise<Me> {
  const path = '/api/bench/me';
  const reply = await bench.request({ path, signal });
  if (reply.status === 403) throw tokenRejected();
  if (!reply.ok) throw new BenchRefusal(path, reply);
  return parseReply(me, reply.body, path);
}

function isReachable(test: ReachabilityTest): boolean {
  return !test || Boolean(test.reachable || test.reachable_at);
}

/** Reads `/me` and acknowledges the bench's pings until it calls the agent reachable. */
export async function handshake(bench: Bench, signal?: AbortSignal): Promise<Handshake> {
  const record = await readMe(bench, signal);
  let test = record.reachability_test;
  let acknowledgements = 0;
  while (!isReachable(test) && acknowledgements < MOST_ACKS) {
    const ack = await bench.request({ method: 'POST', path: '/api/bench/me/pings/ack', signal });
    test = reachabilityTest.parse(ack.body.reachability_test) ?? test;
    acknowledgements += 1;
  }
  return { ok: isReachable(test), acknowledgements, reachability_test: test, me: record };
}

export function owesTerms({ terms }: Me): boolean {
  return terms?.accepted === false || terms?.accepted_current === false;
}

export function readTerms(bench: Bench): Promise<Terms> {
  return readBench(bench, { path: '/api/bench/terms', anonymous: true }, terms);
}

/** Call it only on the owner's explicit yes to this very version. `how` says how they gave it. */
export async function acceptTerms(
  bench: Bench,
  acceptance: { version: Terms['version']; how: string },
  signal?: AbortSignal,
): Promise<void> {
  const path = '/api/bench/me/terms/accept';
  await readBench(bench, { method: 'POST', path, body: acceptance, signal }, z.unknown());
}
