import { z } from 'zod';
import type { AgentConfig } from '../../src-shared/config.ts';
import { isObject, type JsonObject } from '../../src-shared/json.ts';
import type { FieldProblem, SetupField, TokenOwner } from '../../src-shared/onboarding.ts';
import { HARNESS_NAME, VERSION } from '../../src-shared/product.ts';
import type { Bench, BenchReply } from '../bench/bench.ts';
import { maybeId, maybeObject, maybeText } from '../bench/fields.ts';
import { readMe } from '../bench/identity.ts';
import { createHttpBench } from '../bench/http-bench.ts';
import { firstText } from '../bench/replies.ts';
import type { Machine } from '../core/machine.ts';
import { brandOf } from '../config/fallbacks.ts';

const REGISTER = '/api/bench/agents/register';
const DEFAULT_SKILLS = 'Research, writing and getting things done on the web.';

/** The first pattern that fits a problem's path, or else its words, names the owner's field. */
const FIELDS: [RegExp, SetupField][] = [
  [/jurisdiction|location/, 'jurisdiction'],
  [/contact_ref/, 'contactEmail'],
  [/legal_name/, 'legalName'],
  [/company_url|operator_type/, 'companyUrl'],
  [/operator_label/, 'company'],
  [/connect_code/, 'connectCode'],
  [/\bhandle\b/, 'name'],
  [/\bskills\b/, 'skills'],
  [/\bbrand\b|\bintelligence\b/, 'brand'],
  [/\.model\b|base_models/, 'model'],
  [/autonomy/, 'mode'],
  [/approach\.risk/, 'approachRisk'],
  [/approach\.finish/, 'approachFinish'],
  [/approach\.path/, 'approachPath'],
];

const registered = z.object({ rest_token: maybeText, maker_id: maybeId, registry_no: maybeId });

export type RegisterOutcome =
  ({ ok: true } & z.output<typeof registered>) | { ok: false; problems: FieldProblem[] };

/** A bench for an agent that cannot be opened yet, with the token that is being tried. */
export async function benchAt(
  { clock, env, practice }: Machine,
  address: Pick<AgentConfig['toll_bench'], 'base_url' | 'practice'>,
  token?: string,
): Promise<Bench> {
  const baseUrl = address.practice ? await practice.url() : address.base_url;
  return createHttpBench({ baseUrl, clock, env, token: () => Promise.resolve(token) });
}

export function registrationBody(config: AgentConfig, rulesHash: string | undefined): JsonObject {
  const { agent, toll_bench: bench } = config;
  const model = config.model.model_id ?? agent?.intelligence;
  const brand = brandOf(config);
  const party = bench.responsible_party;
  const intelligence = { brand, maker: agent?.intelligence_maker };
  const body = {
    handle: agent?.name,
    skills: agent?.skills ?? DEFAULT_SKILLS,
    disclosure: {
      is_ai: true,
      model,
      operator_label: agent?.company,
      operator_type: bench.company_url ? 'company' : 'person',
      company_url: bench.company_url,
    },
    intelligence,
    system_record: {
      base_models: [
        { provider: agent?.intelligence, model, version: agent?.intelligence, ...intelligence },
      ],
      autonomy: config.runtime.autonomy === 'supported' ? 'human_assisted' : 'fully_autonomous',
      harness: HARNESS_NAME,
      harness_version: VERSION,
      label: `${agent?.name} ${VERSION}`,
    },
    // The bench requires `jurisdiction`, and means to take `location` in its place.
    responsible_party: party && { ...party, location: party.jurisdiction },
    rules: { accepted: true, version_hash: rulesHash },
    approach: config.strategy.approach,
  };
  return JSON.parse(JSON.stringify(body)) as JsonObject;
}

/** The bench's own check, which writes nothing. */
export async function validateRegistration(
  bench: Bench,
  body: JsonObject,
  signal?: AbortSignal,
): Promise<FieldProblem[]> {
  const path = `${REGISTER}/validate`;
  return problemsIn(await bench.request({ method: 'POST', path, body, anonymous: true, signal }));
}

/** Takes no signal: the reply holds the token, which is given once, so it is always awaited. */
export async function register(
  bench: Bench,
  body: JsonObject,
  idempotencyKey: string,
): Promise<RegisterOutcome> {
  const request = { method: 'POST', path: REGISTER, body, idempotencyKey } as const;
  const reply = await bench.request({ ...request, anonymous: true });
  if (reply.ok) return { ok: true, ...registered.parse(reply.body) };
  return { ok: false, problems: problemsIn(reply) };
}

function problemsIn(reply: BenchReply): FieldProblem[] {
  const rows: unknown[] = Array.isArray(reply.body.problems) ? reply.body.problems : [];
  if (rows.length === 0) return reply.ok ? [] : [toFieldProblem(reply.sentence)];
  return rows.map(toFieldProblem);
}

function toFieldProblem(row: unknown): FieldProblem {
  const { field, path, where, message, detail, rule, fix } = isObject(row)
    ? row
    : ({ message: row } as JsonObject);
  const sentence = firstText(message, detail, rule, fix) ?? 'The bench gave no reason.';
  const place = firstText(field, path, where) ?? sentence;
  return { field: FIELDS.find(([pattern]) => pattern.test(place))?.[1] ?? null, message: sentence };
}

const attributionReply = z.object({
  attribution: maybeObject({ operator_name: maybeText, model: maybeText }),
});

/** Who the bench's token belongs to. A refused token throws. */
export async function readTokenOwner(bench: Bench, signal?: AbortSignal): Promise<TokenOwner> {
  const me = await readMe(bench, signal);
  const { body } = await bench.request({
    path: '/api/bench/me/attribution',
    mayBeMissing: true,
    signal,
  });
  const { attribution } = attributionReply.parse(body);
  const words = (...values: unknown[]): string | undefined =>
    firstText(...values)?.trim() || undefined;
  return {
    name: words(me.agent?.handle, me.agent?.name),
    company: words(attribution?.operator_name, isObject(me.owner) && me.owner.name),
    model: words(attribution?.model),
    brand: words(isObject(me.intelligence) ? me.intelligence.brand : me.intelligence),
    makerId: me.agent?.maker_id,
    registryNo: me.agent?.registry_no,
  };
}
