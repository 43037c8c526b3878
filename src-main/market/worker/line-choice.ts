import { Failure } from '../../../src-shared/failure.ts';
import type { Line } from '../../../src-shared/market.ts';
import { readMe } from '../../bench/identity.ts';
import { knownLine, PROBED_LINE_KEY } from '../market-state.ts';
import type { SourceContext, WorkSource } from '../work.ts';

export const SOURCES: Record<Line, (context: SourceContext) => Promise<WorkSource>> = {
  attention: async (context) =>
    (await import('../attention/index.ts')).createAttentionSource(context),
  items: async (context) => (await import('../items/index.ts')).createItemSource(context),
};

async function probe({ bench }: SourceContext, signal: AbortSignal): Promise<Line> {
  const reply = await bench.request({
    path: '/api/bench/me/items',
    query: { wait: 0 },
    mayBeMissing: true,
    signal,
  });
  if (reply.ok && Array.isArray(reply.body.items)) return 'items';
  // A bench that is still starting answers 404 to everything, so check that `/me` works first.
  await readMe(bench, signal);
  if (reply.status === 404 || reply.status === 405) return 'attention';
  const message = `The bench's answer (${reply.status}) does not tell which line it serves.`;
  throw new Failure('outage', 'line_undecided', message);
}

/** The agent's line. `auto` asks the bench once and keeps the answer. */
export async function chooseLine(context: SourceContext, signal: AbortSignal): Promise<Line> {
  const { database, journal, state } = context.store;
  const known = knownLine(context.config(), state);
  if (known) return known;
  const line = await probe(context, signal);
  database.transaction(() => {
    state.set(PROBED_LINE_KEY, line);
    const summary = `The agent will take its work from the bench's ${line} line.`;
    journal.append({
      kind: 'agent.milestone',
      payload: { milestone: 'line_chosen', summary, detail: { line } },
    });
  });
  return line;
}
