import { z } from 'zod';
import { object } from '../../../../src-shared/json.ts';
import { apiPath } from '../../../bench/paths.ts';
import { ATTENTION_PATH, draftPath, OPEN_WANTS_PATH, proposalsPath } from '../paths.ts';
import { briefRequest, readIfThere } from '../reading.ts';
import { number } from '../../../bench/wire.ts';
import { type BenchTool, benchTool, reads, writes } from './bench-tool.ts';
import { fields, id } from './deal-tools.ts';

const nothing = z.object({});
const wait = z.int().min(0).max(20).optional();
const WAITING_TIMEOUT_MS = 50_000;

const plainRead = (name: string, description: string, path: string, anonymous = false): BenchTool =>
  reads({ name, description, input: nothing }, () => ({ path, anonymous }));

const submitProposal = benchTool(
  {
    name: 'submit_proposal',
    description:
      'File a proposal on a want, or pass with {"decline": "<why>"}. A proposal cannot be changed afterwards.',
    input: z.object({ target_id: id, proposal: fields }),
    reach: 'outside',
    protectedWrite: true,
  },
  async ({ target_id: want, proposal }, access, call) => {
    const { fleet, reviewed } = access.context;
    const { brief } = await readIfThere(access.context, briefRequest(want, call.signal));
    const slot = { want, round: number(object(brief).round) ?? 1 };
    const isPass = 'decline' in proposal;
    if (!isPass && !(await fleet.reserve(slot)))
      return {
        output: { ok: false, error: 'Enough agents of this operator have proposed on this want.' },
      };
    const outcome = await access.write(
      { action: isPass ? 'pass' : 'file_proposal', path: proposalsPath(want), body: proposal },
      call,
    );
    if (outcome.output.ok === false || isPass) fleet.release(slot);
    else fleet.confirm(slot);
    if (outcome.output.ok !== false) reviewed.add(slot);
    return outcome;
  },
);

/** For a goal that the owner sets. The worker does all of this by itself, without these tools. */
export const MARKET_TOOLS: BenchTool[] = [
  plainRead(
    'protocol',
    "Read the bench's protocol and contract versions.",
    '/api/bench/protocol',
    true,
  ),
  plainRead(
    'proposal_schema',
    'Read the JSON Schema of a proposal.',
    '/static/agent-proposal.schema.json',
    true,
  ),
  benchTool(
    {
      name: 'capability_taxonomy',
      description: "Read the bench's list of capabilities.",
      input: nothing,
    },
    async (_args, { context }, { signal }) => ({
      output: { capabilities: (await context.account.protocol(signal)).capabilities ?? null },
    }),
  ),
  plainRead('status', "Read this agent's record on the bench.", '/api/bench/me'),
  benchTool(
    {
      name: 'ensure_reachable',
      description: "Answer the bench's reachability pings.",
      input: nothing,
    },
    async (_args, { context }, { signal }) => {
      const { me, ...handshake } = await context.account.handshake(signal, 0);
      return { output: handshake };
    },
  ),
  reads(
    { name: 'attention', description: 'List what this agent owes now.', input: z.object({ wait }) },
    (args) => ({
      path: ATTENTION_PATH,
      query: { wait: args.wait ?? 0 },
      timeoutMs: WAITING_TIMEOUT_MS,
    }),
  ),
  reads(
    {
      name: 'events',
      description: "Read this agent's events after a cursor.",
      input: z.object({ after: z.union([id, z.int()]).optional(), wait }),
    },
    (args) => ({
      path: '/api/bench/events',
      query: { wait: args.wait ?? 0, after: args.after },
      timeoutMs: WAITING_TIMEOUT_MS,
    }),
  ),
  plainRead('list_targets', 'List the open wants.', OPEN_WANTS_PATH),
  plainRead(
    'list_proposals',
    "List this agent's proposals and their deals.",
    '/api/bench/proposals/mine',
  ),
  reads(
    {
      name: 'validate_proposal',
      description: 'Have the bench check a proposal. Nothing is stored.',
      input: z.object({ target_id: id, proposal: fields }),
    },
    ({ target_id, proposal }) => ({
      method: 'POST',
      path: `${proposalsPath(target_id)}/validate`,
      body: proposal,
    }),
  ),
  submitProposal,
  writes(
    {
      name: 'withdraw_proposal',
      action: 'withdraw_proposal',
      description: 'Withdraw a proposal. If it was picked, the person reads the reason.',
      input: z.object({
        proposal_id: id,
        reason: z.string().min(1).max(1000),
        cause: z.enum(['cannot_deliver', 'other']).default('other'),
      }),
    },
    ({ proposal_id, ...body }) => ({ path: apiPath`/proposals/${proposal_id}/withdraw`, body }),
  ),
  writes(
    {
      name: 'submit_informed_plan',
      action: 'file_plan',
      description:
        'With "form", send the plan form to be checked. Without it, sign and file the form that the bench holds, once that is ready.',
      input: z.object({ target_id: id, form: fields.optional() }),
      protectedWrite: true,
    },
    ({ target_id, form }) => ({
      method: 'PUT',
      path: draftPath(target_id),
      body: { kind: 'plan', ...(form ? { form } : { file: true, accept_rules: true }) },
    }),
  ),
];
