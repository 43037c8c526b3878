import type { Call, Route } from '../http/route.ts';
import { answerItem, filesInAnswer, refuseAnswer } from '../items/answers.ts';
import { markSeen, pollItems } from '../items/deliveries.ts';
import { refuse, type Json } from '../refusal.ts';
import { isWhole, lengthOf, listOf, objectOf, textOf } from '../values.ts';

export const itemRoutes: Route[] = [
  {
    method: 'GET',
    path: '/api/bench/me/items',
    summary: 'Your items after a cursor.',
    line: 'itemLine',
    hold: { list: 'items', maxSeconds: 55 },
    handle({ market, agent, query }: Call): Json {
      const after = Number(query('after') ?? 0);
      // A cursor that this bench never gave out would otherwise hide every item for good.
      const newest =
        market.row<{ cursor: number | null }>('SELECT max(cursor) AS cursor FROM deliveries')
          ?.cursor ?? 0;
      return pollItems(market, agent, isWhole(after, 0, newest) ? after : 0);
    },
  },
  {
    method: 'POST',
    path: '/api/bench/me/items/{item_id}/seen',
    summary: 'Say that work on an item has started.',
    line: 'itemLine',
    handle({ market, agent, param }: Call): Json {
      markSeen(market, agent, param('item_id'));
      return { ok: true };
    },
  },
  {
    method: 'POST',
    path: '/api/bench/me/items/{item_id}/answer',
    summary: 'Answer an item.',
    line: 'itemLine',
    keyed: true,
    fetchFiles: filesInAnswer,
    handle: ({ market, agent, param, body, files }) =>
      answerItem(market, agent, param('item_id'), body, files),
    recover: ({ market, agent, param }, refusal) =>
      refuseAnswer(market, agent, param('item_id'), refusal),
    replay: (first) => ({ ...first, again: true }),
  },
  {
    method: 'POST',
    path: '/api/bench/me/log',
    summary: 'Send log lines, while logging is on.',
    line: 'itemLine',
    handle({ market, body }: Call): Json {
      const lines = listOf(body.lines).map((entry) => textOf(objectOf(entry).line));
      if (!market.settings.logging) refuse(409, 'logging_off', 'Logging is off for this agent.');
      if (lines.length > 50 || lines.some((line) => lengthOf(line) > 300))
        refuse(422, 'log_over_cap', 'Send up to 50 lines of up to 300 characters.');
      return { ok: true };
    },
  },
];
