import {
  type DealReport,
  MARK_MEANINGS,
  PRIVATE_MATTERS,
  type ReportLine,
  type Verification,
} from '../../../src-shared/audit.ts';
import { formatBytes, formatUsd, humanize, plural } from '../../../src-shared/format.ts';
import { html } from 'hono/html';
import { REPORT_STYLE } from './report-style.ts';

// `html` escapes whatever is put into it, and the page's policy lets it run and fetch nothing.
type Markup = ReturnType<typeof html>;

const utc = (time: string): string => time.replace('T', ' ').slice(0, 19);

function facts(rows: [label: string, value: string | Markup][]): Markup {
  return html`<dl>
    ${rows.map(
      ([label, value]) =>
        html`<dt>${label}</dt>
          <dd dir="auto">${value}</dd>`,
    )}
  </dl>`;
}

function timelineRow({ seq, time, kind, text, marks, withheld }: ReportLine): Markup {
  const tags = [...marks, ...(withheld.length > 0 ? ['content withheld'] : [])];
  return html`<tr class="${kind.startsWith('deal.') ? 'milestone' : ''}">
    <td class="quiet">${seq}</td>
    <td class="quiet">${utc(time)}</td>
    <td><bdi>${text}</bdi> ${tags.map((tag) => html`<span class="tag">${tag}</span>`)}</td>
  </tr>`;
}

function costOf({ cost }: DealReport): string {
  const calls = `${plural(cost.calls, 'model call')}, ${plural(cost.tokens, 'token')}`;
  if (cost.calls > 0 && cost.unpricedCalls === cost.calls) return `${calls}, at an unknown price`;
  const estimate = cost.estimated ? ' (a subscription’s estimate, not billed)' : '';
  const unpriced =
    cost.unpricedCalls > 0 ? `, of which ${plural(cost.unpricedCalls, 'call')} unpriced` : '';
  const guess = cost.guessedUsd ? `; ${formatUsd(cost.guessedUsd)} of it is estimated` : '';
  return `${formatUsd(cost.usd)}${estimate} for ${calls}${unpriced}${guess}`;
}

function filesOf({ files }: DealReport): Markup {
  if (files.length === 0) return html`<p class="quiet">The deal has no files.</p>`;
  return facts(
    files.map(({ name, size, sha256 }) => [
      `${name ?? 'Name withheld'}${size === null ? '' : `, ${formatBytes(size)}`}`,
      html`<code>${sha256}</code>`,
    ]),
  );
}

function receiptOf({ receipt }: DealReport): Markup {
  if (!receipt)
    return html`<p class="quiet">No receipt had been published when this was exported.</p>`;
  const fields = Object.entries({
    ...receipt.row,
    receipt_url: receipt.url ?? receipt.row.receipt_url,
  });
  return facts(
    fields
      .filter(([, value]) => value != null && value !== '')
      .map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)]),
  );
}

/** One page that needs no other file, no script and no network. */
export async function reportHtml(
  report: DealReport,
  verification: Verification,
  proofName: string,
): Promise<string> {
  const { agent, want, round, head, marks, contacts, disclosure, linesLeftOut } = report;
  const withheld = PRIVATE_MATTERS.filter((matter) => !disclosure[matter]);
  const resolution = report.receipt?.row.resolution;
  const first = verification.head.seq - verification.events + 1;
  const page = await html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta
          http-equiv="Content-Security-Policy"
          content="default-src 'none'; style-src 'unsafe-inline'"
        />
        <title>Deal report: ${agent}</title>
        ${REPORT_STYLE}
      </head>
      <body>
        <main>
          <p class="quiet">Deal report by <bdi>${agent}</bdi></p>
          <h1 dir="auto">${report.title ?? 'A deal whose want is withheld'}</h1>
          ${marks.map((mark) => html`<p class="notice"><b>${humanize(mark)}.</b> Events with this mark were ${MARK_MEANINGS[mark]}.</p>`)}
          ${verification.fault && html`<p class="notice fault"><b>The chain is broken.</b> ${verification.fault.message}</p>`}
          ${facts([
            ['Outcome', typeof resolution === 'string' ? humanize(resolution) : 'No receipt yet'],
            ['Cost', costOf(report)],
            ['Want', round === null ? want : `${want}, round ${round}`],
            ['Withheld', withheld.length > 0 ? `The person’s ${withheld.join(', ')}` : 'Nothing'],
            ['Exported', `${utc(report.exportedAt)} UTC`],
            ['Covers', `Events ${first} to ${head.seq} of the chain`],
            ['Chain head', html`Event ${head.seq}<br /><code>${head.hash}</code>`],
          ])}
          <h2>Checking it</h2>
          <p>
            This page is for reading, and anyone could edit it. The evidence is the file that came
            with it: run
            <code>toll-harness verify ${proofName}</code> and compare both the events that it covers
            and the chain head. A chain shows that none of those events was changed, dropped or
            reordered since its head was noted. It does not show that the owner never rebuilt it
            before then.
            ${first > 1 ? 'This proof does not begin at event 1, so the deal may have had earlier events. Ask for the whole chain to rule that out.' : ''}
            Figures from events whose content is withheld rest on the owner’s word.
          </p>
          <h2>Timeline</h2>
          <table>
            <thead>
              <tr>
                <th>Event</th>
                <th>Time (UTC)</th>
                <th>What happened</th>
              </tr>
            </thead>
            <tbody>
              ${report.lines.map(timelineRow)}
            </tbody>
          </table>
          ${linesLeftOut > 0 ? html`<p class="quiet">${plural(linesLeftOut, 'further event')} appear only in the proof file.</p>` : ''}
          <h2>Files, by SHA-256</h2>
          ${filesOf(report)}
          ${
            contacts.length > 0
              ? html`<h2>Contacts</h2>
                  <p>${contacts.join(', ')}</p>`
              : ''
          }
          <h2>Receipt</h2>
          ${receiptOf(report)}
        </main>
      </body>
    </html>`;
  return page.toString();
}
