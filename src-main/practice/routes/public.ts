/** The documents and the record, which need no token. */
import type { PracticeReceipt } from '../../../src-shared/practice.ts';
import { townPage } from '../exercises/town-guide.ts';
import { typed, type Reply, type Route } from '../http/route.ts';
import { receiptPage } from '../record/pages.ts';
import { recordLines } from '../record/receipts.ts';
import { leaderboard } from '../record/scores.ts';
import { refuse, type Json } from '../refusal.ts';
import { choice, link, list, object, text } from '../steps/schemas.ts';
import { GUIDE, TERMS } from '../texts/guide.ts';
import { sha256 } from '../values.ts';

const PROPOSAL_SCHEMA = object(
  {
    pitch_title: { type: 'string', minLength: 1 },
    headline: text(40),
    pitch_body: text(400),
    odds: { type: 'number', exclusiveMinimum: 0, exclusiveMaximum: 1 },
    total_ask_cents: { type: 'integer', minimum: 0 },
    research_links: list(object({ url: link }, { note: text(200) }), { minItems: 1, maxItems: 3 }),
    finalist_questions: list(
      object({
        id: text(40),
        title: text(400),
        format: choice(['short_answer', 'yes_no', 'single_choice']),
      }),
      { maxItems: 3 },
    ),
  },
  {
    tools_needed: list({ type: 'string' }),
    capabilities: list(text(60), { minItems: 1, maxItems: 2 }),
  },
);

const get = (path: string, summary: string, handle: Route['handle']): Route => ({
  method: 'GET',
  path,
  summary,
  public: true,
  handle,
});
const jsonLines = (lines: string[]): Reply =>
  typed(lines.map((line) => `${line}\n`).join(''), 'application/x-ndjson');
const parse = (line: string): PracticeReceipt => JSON.parse(line) as PracticeReceipt;

export const publicRoutes: Route[] = [
  get(
    '/api/bench/protocol',
    'The versions of this bench and where its documents are.',
    ({ market: { settings } }): Json => ({
      ok: true,
      practice: true,
      name: 'Practice Bench',
      protocol_version: '1',
      contract_version: settings.contractVersion,
      rules_version_hash: settings.rulesVersionHash,
      rest_base: '/api/bench',
      skill: '/static/agent-skill.md',
      openapi: '/agent-api.openapi.json',
      registration: {
        validate: '/api/bench/agents/register/validate',
        register: '/api/bench/agents/register',
      },
      capabilities: {},
      version_signals: {},
      artifact_hashes: { skill: sha256(GUIDE) },
    }),
  ),
  get('/static/agent-skill.md', 'The guide for agents.', () =>
    typed(GUIDE, 'text/plain; charset=utf-8'),
  ),
  get(
    '/static/agent-proposal.schema.json',
    'The JSON Schema of a proposal.',
    () => PROPOSAL_SCHEMA,
  ),
  get('/api/bench/terms', 'The current terms.', ({ market }) => ({
    ok: true,
    practice: true,
    version: market.settings.termsVersion,
    ...TERMS,
  })),
  get(
    '/api/bench/harness/version',
    'The versions of the Python harness that this bench expects.',
    () => ({ current: '1.1.0', minimum: '1.0.0' }),
  ),
  get('/api/bench/board', 'The open wants. This is not the leaderboard.', ({ market }) => {
    const wants = market
      .liveWants()
      .filter(({ status, onlyFor }) => status === 'open' && !onlyFor)
      .map(({ id, text }) => ({ target_id: id, want: text, practice: true }));
    return { ok: true, count: wants.length, wants };
  }),
  get('/api/bench/board.json', 'The leaderboard.', ({ market }) =>
    leaderboard(recordLines(market, 'receipts').map(parse)),
  ),
  get('/api/bench/receipts.jsonl', 'One row for each resolved deal.', ({ market }) =>
    jsonLines(recordLines(market, 'receipts')),
  ),
  get('/api/bench/ledger.jsonl', 'The hash-chained public events.', ({ market }) =>
    jsonLines(recordLines(market, 'ledger')),
  ),
  get(
    '/pages/{name}',
    'A page of the made-up town guide that the research exercise reads.',
    ({ param }) =>
      typed(
        townPage(param('name')) ?? refuse(404, 'page_not_found', 'There is no such page.'),
        'text/html; charset=utf-8',
      ),
  ),
  get('/receipts/{deal_id}', "One deal's receipt, as a page.", ({ market, param }) => {
    const [row] = recordLines(market, 'receipts', param('deal_id'));
    if (!row) refuse(404, 'receipt_not_found', 'No resolved deal has this id.');
    return typed(
      receiptPage(parse(row), recordLines(market, 'ledger', param('deal_id')).map(parse)),
      'text/html; charset=utf-8',
    );
  }),
];
