import type { DealReport, Disclosure, ReportFile, ReportLine } from '../../../src-shared/audit.ts';
import { InputError } from '../../../src-shared/failure.ts';
import { humanize } from '../../../src-shared/format.ts';
import { isObject, type JsonObject } from '../../../src-shared/json.ts';
import { isSpendEvent, spendOfCall } from '../../../src-shared/spend.ts';
import { sentenceFor } from '../../../src-shared/sentences/event.ts';
import { isHash, type Link, payloadOf, type StoredChain } from './chain.ts';
import { contactsIn, withheldFromEvent } from './privacy.ts';

const MOST_LINES = 5000;

export type DealRequest = Pick<
  DealReport,
  'agent' | 'want' | 'round' | 'disclosure' | 'exportedAt'
>;

/** An event that names the want but no round belongs to each of its rounds. */
export function isOfDeal(
  link: Link,
  { want, round }: Pick<DealRequest, 'want' | 'round'>,
): boolean {
  return link.want === want && (link.round === round || link.round === null || round === null);
}

const numberIn = (value: unknown): number | undefined =>
  typeof value === 'number' ? value : undefined;

/** A model can call a tool that does not exist, by any name it likes. */
const toolIn = ({ name }: JsonObject): string =>
  typeof name === 'string' && /^[a-z_]{1,40}(\.\w{1,40}){0,2}$/.test(name) ? name : 'a tool';

/** Sentences made of figures and fixed words only, for events whose content is withheld. */
const WITHOUT_WORDS: Record<string, (payload: JsonObject) => string> = {
  'run.started': () => 'Started a run',
  'run.finished': ({ status }) => (status === 'completed' ? 'Finished the run' : 'The run failed'),
  'model.response': () => 'The model answered',
  'tool.called': (call) => `Used ${toolIn(call)}`,
  'tool.result': (result) => `${result.is_error ? 'An error' : 'An answer'} from ${toolIn(result)}`,
  'artifact.stored': () => 'Kept a file',
  'dispatch.started': () => 'Took up the work',
  'dispatch.settled': () => 'Put the work down',
  'bench.write': () => 'Wrote to the bench',
  'bench.reply': ({ ok }) => (ok ? 'The bench accepted it' : 'The bench did not accept it'),
  'bench.refusal': () => 'The bench refused something',
  'deal.want_read': () => 'Read the want',
  'deal.proposed': ({ ask_cents, odds }) =>
    sentenceFor({
      kind: 'deal.proposed',
      payload: { ask_cents: Number(ask_cents), odds: Number(odds) },
    }),
  'deal.selected': () => 'The person selected its proposal',
  'deal.plan_filed': (plan) => sentenceFor({ kind: 'deal.plan_filed', payload: plan }),
  'deal.step_opened': ({ number, unnumbered }) =>
    unnumbered ? 'The bench asked for work' : `Step ${Number(number)} opened`,
  'deal.message': ({ who }) => (who === 'person' ? 'The person wrote' : 'Wrote to the person'),
  'deal.file': ({ from }) => (from === 'person' ? 'The person sent a file' : 'Delivered a file'),
  'deal.handed_in': () => 'Handed in its work',
  'deal.sent_back': () => 'The person sent it back',
};

function lineOf(link: Link, payload: JsonObject, disclosure: Disclosure): ReportLine {
  const { seq, time, kind, marks } = link;
  const withheld = withheldFromEvent(link, disclosure);
  const text =
    withheld.length === 0
      ? sentenceFor({ kind, payload })
      : (WITHOUT_WORDS[kind]?.(payload) ?? humanize(kind.replace(/^deal\./, '')));
  return { seq, time, kind, text, marks, withheld };
}

function addCall(total: DealReport['cost'], payload: JsonObject): void {
  const call = spendOfCall(payload);
  total.calls++;
  total.unpricedCalls += call.unpricedCalls;
  total.usd += call.usd;
  total.estimated ||= call.estimated;
  total.tokens += call.inputTokens + call.outputTokens;
  if (call.guessedUsd) total.guessedUsd = (total.guessedUsd ?? 0) + call.guessedUsd;
}

/** The deal as its report and the preview show it. */
export function dealReport(chain: StoredChain, request: DealRequest): DealReport {
  const { disclosure } = request;
  const report: DealReport = {
    ...request,
    title: null,
    marks: [],
    lines: [],
    linesLeftOut: 0,
    shown: 0,
    withheld: 0,
    cost: { calls: 0, unpricedCalls: 0, tokens: 0, usd: 0, estimated: false },
    files: [],
    contacts: [],
    receipt: null,
    head: chain.head,
  };
  const files = new Map<string, ReportFile>();
  const contacts = new Set<string>();
  for (const link of chain.links(request.want)) {
    if (!isOfDeal(link, request)) continue;
    const { kind } = link;
    const payload = payloadOf(link);
    const line = lineOf(link, payload, disclosure);
    const isShown = line.withheld.length === 0;
    report[isShown ? 'shown' : 'withheld']++;
    if (report.lines.length < MOST_LINES || kind.startsWith('deal.')) report.lines.push(line);
    else report.linesLeftOut++;
    report.marks = [...new Set([...report.marks, ...link.marks])];
    if (kind === 'deal.want_read' && isShown) report.title = String(payload.want);
    if (isSpendEvent({ kind })) addCall(report.cost, payload);
    if (kind === 'deal.receipt' && isObject(payload.row))
      report.receipt = {
        row: payload.row,
        url: typeof payload.url === 'string' ? payload.url : null,
      };
    if ((kind === 'artifact.stored' || kind === 'deal.file') && isHash(payload.sha256)) {
      const name = isShown ? String(payload.filename ?? payload.path) : null;
      files.set(payload.sha256, {
        sha256: payload.sha256,
        size: numberIn(payload.size) ?? null,
        name,
      });
    }
    if (disclosure.contacts && kind.startsWith('deal.'))
      for (const contact of contactsIn(link.payload)) contacts.add(contact);
  }
  if (report.lines.length === 0)
    throw new InputError('unknown_deal', `The journal has no events of want ${request.want}.`);
  return { ...report, files: [...files.values()], contacts: [...contacts] };
}
