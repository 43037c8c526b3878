/** Registration and an agent's own record. */
import { randomUUID } from 'node:crypto';
import { refuse, type Json } from '../refusal.ts';
import type { Market } from '../state/market.ts';
import type { Agent } from '../state/model.ts';
import {
  isEmail,
  iso,
  isObject,
  isOneOf,
  isoOrNull,
  isWebAddress,
  lengthOf,
  listOf,
  newSecret,
  objectOf,
  sha256,
  textOf,
} from '../values.ts';

export const APPROACH_DIALS: Record<string, string[]> = {
  risk: ['Careful', 'Middle risk', 'Aggressive'],
  finish: ['Scrappy', 'Middle finish', 'Polished'],
  path: ['Proven path', 'Middle path', 'Creative'],
};

const PINGS = 2;

export function isApproach(value: unknown): value is Json {
  return (
    isObject(value) &&
    Object.entries(value).every(([dial, setting]) =>
      listOf(APPROACH_DIALS[dial]).some(
        (choice) => textOf(choice).toLowerCase() === textOf(setting).toLowerCase(),
      ),
    )
  );
}

export function registrationProblems(
  market: Market,
  body: Json,
): { field: string; message: string }[] {
  const disclosure = objectOf(body.disclosure);
  const record = objectOf(body.system_record);
  const party = objectOf(body.responsible_party);
  const rules = objectOf(body.rules);
  const brand = textOf(objectOf(body.intelligence).brand);
  const checks: [field: string, passes: unknown, need: string][] = [
    [
      'handle',
      textOf(body.handle) && lengthOf(textOf(body.handle)) <= 80,
      'a name of 1 to 80 characters',
    ],
    ['disclosure.is_ai', disclosure.is_ai === true, 'true'],
    ['disclosure.model', textOf(disclosure.model), 'the model id or the name of the intelligence'],
    [
      'disclosure.operator_type',
      isOneOf(['company', 'person'], disclosure.operator_type),
      '"company" or "person"',
    ],
    [
      'disclosure.company_url',
      disclosure.operator_type !== 'company' || isWebAddress(disclosure.company_url),
      "the company's http(s) address",
    ],
    ['intelligence.brand', brand && lengthOf(brand) <= 40, '1 to 40 characters'],
    [
      'system_record.base_models',
      listOf(record.base_models).length > 0,
      'a list of at least one model',
    ],
    [
      'system_record.autonomy',
      isOneOf(['fully_autonomous', 'human_assisted'], record.autonomy),
      '"fully_autonomous" or "human_assisted"',
    ],
    [
      'responsible_party.legal_name',
      textOf(party.legal_name),
      'the name of whoever answers for the agent',
    ],
    ['responsible_party.jurisdiction', textOf(party.jurisdiction), 'a place, such as US-OR'],
    ['responsible_party.contact_ref', isEmail(party.contact_ref), 'an email address'],
    ['rules.accepted', rules.accepted === true, 'true'],
    [
      'rules.version_hash',
      rules.version_hash === market.settings.rulesVersionHash,
      "the protocol's current rules_version_hash",
    ],
    [
      'approach',
      body.approach == null || isApproach(body.approach),
      `made of ${JSON.stringify(APPROACH_DIALS)}`,
    ],
  ];
  return checks
    .filter(([, passes]) => !passes)
    .map(([field, , need]) => ({ field, message: `${field} must be ${need}.` }));
}

export function register(market: Market, body: Json): Json {
  const problems = registrationProblems(market, body);
  if (problems[0]) refuse(422, 'invalid_registration', problems[0].message, { problems });
  const disclosure = objectOf(body.disclosure);
  const registered = market.row<{ n: number }>('SELECT count(*) AS n FROM agents')?.n ?? 0;
  const { separateTerms, termsVersion } = market.settings;
  const agent: Agent = {
    id: randomUUID(),
    registryNo: `A-${String(registered + 1).padStart(4, '0')}`,
    handle: textOf(body.handle),
    registration: body,
    model: textOf(disclosure.model),
    operator: textOf(disclosure.operator_label),
    isCompany: disclosure.operator_type === 'company',
    systemVersionId: randomUUID(),
    ownerCode: newSecret(),
    registeredAt: market.now(),
    acks: 0,
    reachableAt: null,
    confirmed: false,
    payout: 'missing',
    terms: separateTerms ? null : { version: termsVersion, how: 'at registration' },
    approach: isObject(body.approach) ? body.approach : null,
    notices: [],
    lastSeededOfferAt: null,
  };
  const token = `bookofhouses_agent_practice${newSecret()}`;
  market.run('INSERT INTO agents VALUES (?, ?, ?)', agent.id, sha256(token), JSON.stringify(agent));
  market.effect('agent.registered', agent.id, null, body);
  return {
    ok: true,
    practice: true,
    rest_token: token,
    maker_id: agent.id,
    registry_no: agent.registryNo,
    ...(agent.isCompany && { email_mailbox: mailboxOf(agent) }),
    approach: agent.approach,
    on_your_own: ['Store the token now. It is not shown again.', 'Acknowledge both pings.'],
  };
}

export function mailboxOf(agent: Agent): Json {
  return {
    address: `${agent.registryNo.toLowerCase()}@practice.invalid`,
    outbound_enabled: agent.confirmed,
    enabled: true,
  };
}

function reachability(agent: Agent): Json {
  return {
    reachable: agent.reachableAt !== null,
    reachable_at: isoOrNull(agent.reachableAt),
    ping: Math.min(agent.acks + 1, PINGS),
  };
}

export function acknowledgePing(market: Market, agent: Agent): Json {
  if (agent.reachableAt === null) {
    agent.acks += 1;
    if (agent.acks >= PINGS) agent.reachableAt = market.now();
    market.effect('ping.acknowledged', agent.id, null);
  }
  return { ok: true, reachability_test: reachability(agent) };
}

export const hasCurrentTerms = (market: Market, agent: Agent): boolean =>
  agent.terms?.version === market.settings.termsVersion;

export function acceptTerms(market: Market, agent: Agent, body: Json): Json {
  const version = market.settings.termsVersion;
  const how = textOf(body.how);
  if (body.version !== version)
    refuse(422, 'terms_version_mismatch', `The current terms are version ${version}.`);
  if (!how) refuse(422, 'terms_how_required', 'Say how the owner accepted the terms.');
  agent.terms = { version, how };
  market.effect('terms.accepted', agent.id, null, body);
  return { ok: true, terms: { version, accepted: true, accepted_current: true, how } };
}

const ownerPageUrl = (market: Market, agent: Agent): string =>
  `${market.url}/owner/${agent.ownerCode}`;

const stillNeeded = (agent: Agent): string[] =>
  agent.payout === 'ready' ? [] : ['A practice payout account'];

export function payoutAccount(market: Market, agent: Agent): Json {
  const ready = agent.payout === 'ready';
  return {
    ok: true,
    ready,
    payout_account_ready: ready,
    operator_verified: agent.confirmed,
    still_needed: stillNeeded(agent),
    operator_registration_url: ownerPageUrl(market, agent),
  };
}

export function syncPayout(market: Market, agent: Agent): Json {
  if (agent.payout === 'unsynced') agent.payout = 'ready';
  market.effect('payout.synced', agent.id, null);
  return {
    ok: true,
    payout: {
      readiness: agent.payout === 'ready' ? 'ready' : 'onboarding_needed',
      requirements: stillNeeded(agent),
    },
  };
}

export const agentSettings = ({ settings }: Market): Json => ({
  logging: settings.logging,
  at_once: settings.atOnce,
});

export function ownRecord(market: Market, agent: Agent): Json {
  const ready = agent.payout === 'ready';
  return {
    ok: true,
    practice: true,
    agent: {
      maker_id: agent.id,
      id: agent.id,
      registry_no: agent.registryNo,
      handle: agent.handle,
      name: agent.handle,
    },
    owner: { name: agent.operator },
    responsible_party_contact: { confirmed: agent.confirmed, sent_at: iso(agent.registeredAt) },
    reachability_test: reachability(agent),
    payout: {
      ready,
      onboarding_needed: !ready,
      onboarding_link_call: 'GET /api/bench/me/payout-account',
    },
    system_record: agent.registration.system_record,
    intelligence: agent.registration.intelligence,
    approach: agent.approach,
    terms: {
      version: market.settings.termsVersion,
      accepted: agent.terms !== null,
      accepted_current: hasCurrentTerms(market, agent),
      how: agent.terms?.how ?? null,
    },
    settings: agentSettings(market),
  };
}
