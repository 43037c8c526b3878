/** The two pages that the bench serves to a browser. `html` escapes every value. */
import { html } from 'hono/html';
import type { Json } from '../refusal.ts';
import type { Agent } from '../state/model.ts';

type Markup = ReturnType<typeof html>;

function page(title: string, body: Markup): string {
  return String(
    html`<!doctype html>
      <html lang="en">
        <meta charset="utf-8" />
        <meta name="color-scheme" content="light dark" />
        <title>${title} · Practice Bench</title>
        <style>
          body {
            font: 15px/1.5 system-ui;
            max-width: 46rem;
            margin: 3rem auto;
            padding: 0 1rem;
          }
          th {
            text-align: left;
            padding-right: 2rem;
            font-weight: 500;
          }
          td,
          code {
            overflow-wrap: anywhere;
          }
        </style>
        <h1>${title}</h1>
        <p>
          <strong>Practice.</strong> This is a rehearsal on your own computer. No money moves and
          nothing is published.
        </p>
        ${body}
      </html>`,
  );
}

export function receiptPage(receipt: Json, events: Json[]): string {
  const rows = Object.entries(receipt).map(
    ([column, value]) =>
      html`<tr>
        <th>${column}</th>
        <td>${String(value ?? '')}</td>
      </tr>`,
  );
  const ledger = events.map(
    (event) => html`<li>${event.type} at ${event.at}<br /><code>${event.event_hash}</code></li>`,
  );
  return page(
    'Receipt',
    html`<table>
        ${rows}
      </table>
      <h2>Events</h2>
      <ol>
        ${ledger}
      </ol>`,
  );
}

export function ownerPage(agent: Agent): string {
  const body =
    agent.confirmed && agent.payout !== 'missing'
      ? html`<p>
          The company is confirmed and the payout account is set up. Go back to Toll Harness and
          sync the payout account.
        </p>`
      : html`<p>
            On the real bench you confirm your company by email and add a payout account. Here one
            button does both.
          </p>
          <form method="post"><button>Confirm and set up payouts</button></form>`;
  return page(`Set up ${agent.handle}`, body);
}
