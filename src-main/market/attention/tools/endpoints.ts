import { type JsonObject, object } from '../../../../src-shared/json.ts';
import { isApiPath } from '../../../bench/paths.ts';
import { text } from '../../../bench/wire.ts';
import { ACT_KINDS_PATH } from '../paths.ts';

/** The agent's identity, its money and the owner's consent are never the model's to touch. */
const OWNER_ONLY = [
  'agents/register',
  'agents/recovery',
  'oauth/',
  'me/token',
  'me/recovery-key',
  'me/terms/accept',
  // An item's answer can accept the terms or file a proposal.
  'me/items',
  'payout-account/webhook',
].map((prefix) => `/api/bench/${prefix}`);

/** A write that a tool of its own covers. One with no `action` can be made only with that tool. */
export interface Covered {
  tool: string;
  action?: string;
}

const COVERED: [path: RegExp, tool: string, action?: string][] = [
  [/\/targets\/[^/]+\/proposals$/, 'submit_proposal'],
  [/\/proposals\/[^/]+\/withdraw$/, 'withdraw_proposal'],
  [/\/proposals\/(draft|[^/]+\/plan)$/, 'submit_informed_plan'],
  [/\/deals\/[^/]+\/artifacts$/, 'deliver_file'],
  [/\/targets\/[^/]+\/outcomes$/, 'file_outcome', 'submit_step_outcome'],
  [/\/deals\/[^/]+\/check-ins$/, 'post_check_in', 'post_work_pulse'],
  [/\/steps\/[^/]+\/messages$/, 'reply_step_message', 'post_step_message'],
  [/\/steps\/[^/]+\/acts$/, 'propose_act', 'propose_act'],
  [/\/acts\/evidence$/, 'file_evidence', 'file_outside_evidence'],
  [/\/acts\/withdraw$/, 'withdraw_act_declaration', 'withdraw_act_declaration'],
  [/\/replies\/[^/]+\/dismiss$/, 'dismiss_reply', 'dismiss_reply'],
  [/\/steps\/[^/]+\/wait$/, 'wait_outside', 'wait_outside'],
];

export function coveredBy(path: string): Covered | undefined {
  const [, tool, action] = COVERED.find(([pattern]) => pattern.test(path)) ?? [];
  return tool ? { tool: `toll_bench.${tool}`, action } : undefined;
}

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'];

export interface Endpoint {
  method: string;
  /** With `{name}` for each variable part. */
  path: string;
  summary: string;
  operation: JsonObject;
}

const isOwnerOnly = (path: string): boolean =>
  OWNER_ONLY.some((prefix) => `${path.toLowerCase()}/`.startsWith(prefix));

/** The endpoints of the bench's OpenAPI file that a model may use. */
export function allowedEndpoints(openApi: JsonObject): Endpoint[] {
  return Object.entries(object(openApi.paths)).flatMap(([path, item]) =>
    METHODS.flatMap((method) => {
      const operation = object(item)[method.toLowerCase()];
      if (!operation || !path.startsWith('/api/bench/') || isOwnerOnly(path)) return [];
      const summary = text(object(operation).summary) ?? '';
      return [{ method, path, summary, operation: object(operation) }];
    }),
  );
}

export function matchesPath(endpoint: Endpoint, path: string): boolean {
  const wanted = endpoint.path.split('/');
  const given = path.split('/');
  return (
    wanted.length === given.length &&
    wanted.every((part, index) => part === given[index] || /^\{.+\}$/.test(part))
  );
}

/** Why a model may not make this call. */
export function whyForbidden(
  endpoints: Endpoint[],
  method: string,
  path: string,
): string | undefined {
  if (!isApiPath(path))
    return 'Give a plain path under /api/bench/, with its ids filled in and any query in "query".';
  if (isOwnerOnly(path)) return 'That door is for the owner, never for the model.';
  if (!endpoints.some((endpoint) => endpoint.method === method && matchesPath(endpoint, path)))
    return `The bench publishes no ${method} ${path}. Use toll_bench.doors to see what it does.`;
  return undefined;
}

/** What the bench says alike to everyone. */
const GENERAL_PATHS = ['/api/bench/protocol', ACT_KINDS_PATH];

/**
 * A step reads a stranger's words, so it reaches only its own deal and want. The agent's lists of
 * proposals, events and owed work all tell of other people.
 */
export function whyOutsideDeal(
  path: string,
  ids: { deal_id?: string; target_id?: string; proposal_id?: string },
): string | undefined {
  if (ids.deal_id === undefined || GENERAL_PATHS.includes(path)) return undefined;
  const [, , , collection, id, part, proposal] = path.split('/');
  const isOwn =
    collection === 'deals' ? id === ids.deal_id : collection === 'targets' && id === ids.target_id;
  const namesAnother =
    part === 'proposals' && ![undefined, 'draft', ids.proposal_id].includes(proposal);
  return isOwn && !namesAnother
    ? undefined
    : 'This run works on one deal, and that path is not part of it.';
}
