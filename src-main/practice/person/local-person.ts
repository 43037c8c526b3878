import type { z } from 'zod';
import {
  ownerActionSchema,
  personActionSchema,
  type PersonAction,
  type PersonFile,
  type PracticePerson,
  type PracticeWantSummary,
} from '../../../src-shared/practice.ts';
import { applyDeadlines } from '../market/deadlines.ts';
import { refuse } from '../refusal.ts';
import type { Market } from '../state/market.ts';
import { filesOf, readFile } from '../steps/files.ts';
import { sniffAll } from '../steps/sniff.ts';
import { applyAction } from './actions.ts';
import { agentView, wantView } from './views.ts';

function parse<T>(schema: z.ZodType<T>, input: unknown): T {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  return refuse(
    422,
    'invalid_action',
    result.error.issues
      .map(({ path, message }) => `${path.join('.') || 'action'}: ${message}`)
      .join('; '),
  );
}

function filesIn(action: PersonAction): PersonFile[] {
  if (action.type === 'attach') return [action.file];
  return action.type === 'provide' ? (action.files ?? []) : [];
}

/** The person's side, in the process that serves the bench. */
export function localPerson(market: Market): PracticePerson {
  async function transact<T>(work: () => T): Promise<T> {
    applyDeadlines(market);
    return market.transact(work);
  }

  return {
    board: () =>
      transact(() => {
        const rows = market.rows<{ summary: string }>('SELECT summary FROM wants ORDER BY rowid');
        const wants = rows.map(({ summary }) => JSON.parse(summary) as PracticeWantSummary);
        return {
          practice: true,
          url: market.url,
          revision: market.revision,
          wants: [
            ...wants.filter(({ seeded }) => !seeded).reverse(),
            ...wants.filter(({ seeded }) => seeded),
          ],
          agents: market.agents().map(agentView),
        };
      }),

    want: (wantId) => transact(() => wantView(market.want(wantId), market.url)),

    async act(input) {
      const action = parse(personActionSchema, input);
      const files = await sniffAll(filesIn(action));
      return wantView(await transact(() => applyAction(market, action, files)), market.url);
    },

    actAsOwner: (input) =>
      transact(() => {
        const action = parse(ownerActionSchema, input);
        const agent = market.agent(action.agentId);
        if (action.type === 'confirm-company') agent.confirmed = true;
        else agent.payout = action.ready ? 'ready' : 'missing';
        market.effect(`owner.${action.type}`, agent.id, null);
        return agentView(agent);
      }),

    readFile: (wantId, fileId) =>
      transact(() => {
        const { file, bytes } = readFile(
          market,
          market.want(wantId).deals.flatMap(filesOf),
          fileId,
        );
        return { filename: file.filename, contentBase64: bytes.toString('base64') };
      }),

    subscribe: (listener) => market.onCommit(() => listener()),
  };
}
