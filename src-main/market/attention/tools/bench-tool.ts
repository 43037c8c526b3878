import type { z } from 'zod';
import type { JsonObject } from '../../../../src-shared/json.ts';
import type { BenchReply, BenchRequest } from '../../../bench/bench.ts';
import {
  type Capability,
  defineCapability,
  type ToolContext,
  type ToolOutcome,
} from '../../../runtime/capability.ts';
import { withoutOtherDeals } from '../../other-deals.ts';
import type { SourceContext } from '../../work.ts';
import type { Move } from '../step/move.ts';

/** Where the `toll_bench.*` tools of one run read and write. */
export interface BenchAccess {
  context: SourceContext;
  /** The ids of the step in hand. They replace the model's, so that it stays on this deal. */
  ids: { deal_id?: string; target_id?: string; proposal_id?: string; step_id?: string };
  write(move: Move, call: ToolContext): Promise<ToolOutcome>;
  /** Reads the step in hand, when there is one. */
  readStep?(call: ToolContext): Promise<JsonObject | undefined>;
}

export interface BenchTool {
  name: string;
  /** The step action that it writes, if any. */
  action?: string;
  bind(access: BenchAccess): Capability;
}

interface Spec<Input extends z.ZodObject> {
  name: string;
  description: string;
  input: Input;
}

export function toOutcome({ ok, status, code, sentence, body }: BenchReply): ToolOutcome {
  return { output: ok ? body : { code, message: sentence, ...body, ok, status } };
}

export function benchTool<Input extends z.ZodObject>(
  spec: Spec<Input> &
    Partial<Pick<Capability, 'reach' | 'keepWhole' | 'protectedWrite'>> & { action?: string },
  execute: (args: z.output<Input>, access: BenchAccess, call: ToolContext) => Promise<ToolOutcome>,
): BenchTool {
  const { action, input, reach = 'read-only', ...traits } = spec;
  const name = `toll_bench.${spec.name}`;
  return {
    name,
    action,
    bind(access) {
      const known = Object.entries(access.ids).filter(([key, id]) => id && key in input.shape);
      return defineCapability({
        ...traits,
        name,
        reach,
        repeatable: true,
        input: input.omit(Object.fromEntries(known.map(([key]) => [key, true] as const)) as never),
        async execute(args, call) {
          const given = input.parse({ ...args, ...Object.fromEntries(known) });
          const outcome = await execute(given, access, call);
          if (access.ids.deal_id === undefined) return outcome;
          return { ...outcome, output: withoutOtherDeals(outcome.output) };
        },
      });
    },
  };
}

export function reads<Input extends z.ZodObject>(
  spec: Spec<Input>,
  request: (args: z.output<Input>) => BenchRequest,
): BenchTool {
  return benchTool(spec, async (args, { context }, { signal }) =>
    toOutcome(await context.bench.request({ ...request(args), mayBeMissing: true, signal })),
  );
}

export function writes<Input extends z.ZodObject>(
  spec: Spec<Input> & { action: string; protectedWrite?: boolean },
  move: (args: z.output<Input>) => Omit<Move, 'action'>,
): BenchTool {
  return benchTool({ ...spec, reach: 'outside' }, (args, access, call) =>
    access.write({ action: spec.action, ...move(args) }, call),
  );
}
