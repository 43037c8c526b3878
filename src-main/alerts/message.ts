// One message for any number of alerts, in each service's own form.
import type { AlertService } from '../../src-shared/alerts.ts';
import type { Call } from './address.ts';

/** Six of the longest lines fit Discord's 2,000 characters, the least that a service takes. */
const MOST_LINES = 6;
const MOST_IN_WEBHOOK = 100;
const DISCORD_NO_EMBEDS = 4;

export interface Alert {
  kind: string;
  title: string;
  /** Our own words. */
  text?: string;
  /** May be a stranger's, so every service is told to show them as they are. */
  words?: string;
  link?: string;
  urgent: boolean;
}

type Line = { text: string; words?: string };

export interface Message {
  title: string;
  lines: Line[];
  link: string | undefined;
  alerts: Alert[];
}

/** `overview` is where a message leads whose most urgent alerts lead to different places. */
export function messageOf(alerts: Alert[], overview?: string): Message {
  const sorted = alerts.toSorted((a, b) => Number(b.urgent) - Number(a.urgent));
  const [only, second] = sorted;
  const leadsElsewhere = sorted.some(
    (each) => each.urgent === only?.urgent && each.link !== only.link,
  );
  const link = leadsElsewhere ? overview : only?.link;
  if (only && !second)
    return {
      title: only.title,
      lines: [{ text: only.text ?? '', words: only.words }],
      link,
      alerts,
    };
  const alike = Map.groupBy(sorted, ({ title, text, words }) => [title, text, words].join('\n'));
  const lines = [...alike.values()].map(([first, ...copies]): Line => {
    const times = copies.length > 0 ? ` (${copies.length + 1} times)` : '';
    return { text: `${first?.title}${times}. ${first?.text ?? ''}`.trim(), words: first?.words };
  });
  const more =
    lines.length > MOST_LINES ? [{ text: `And ${lines.length - MOST_LINES} more.` }] : [];
  const shown = [...lines.slice(0, MOST_LINES), ...more];
  return { title: `${alerts.length} alerts`, lines: shown, link, alerts: sorted };
}

const same = (text: string): string => text;

function written(lines: Line[], own = same, quoted = (words: string) => `“${words}”`): string {
  return lines
    .map(({ text, words }) => [own(text), words && quoted(words)].filter(Boolean).join(' '))
    .join('\n');
}

const joined = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join('\n');

const escapeTags = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

const postJson = (url: URL, body: object): Call => ({
  url,
  method: 'POST',
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(body),
});

export const CALLS: Record<AlertService, (address: URL, message: Message) => Call> = {
  ntfy(address, { title, lines, link, alerts }) {
    const url = new URL(address);
    const priority = alerts.some(({ urgent }) => urgent) ? 'high' : 'default';
    const query = { title, priority, markdown: 'no', ...(link && { click: link }) };
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    return { url, method: 'POST', body: written(lines) || title };
  },

  // Telegram finds mentions and links even in plain text, but not inside code.
  telegram: (address, { title, lines, link }) =>
    postJson(address, {
      chat_id: address.searchParams.get('chat_id'),
      text: joined(
        `<b>${escapeTags(title)}</b>`,
        written(lines, escapeTags, (words) => `<code>${escapeTags(words)}</code>`),
        link && escapeTags(link),
      ),
      parse_mode: 'HTML',
      link_preview_options: { is_disabled: true },
    }),

  slack(address, { title, lines, link }) {
    const text = escapeTags(joined(title, written(lines)));
    const open = link ? [{ type: 'mrkdwn', text: `<${escapeTags(link)}|Open the dashboard>` }] : [];
    const sections = [{ type: 'plain_text', text, emoji: false }, ...open];
    return postJson(address, {
      text: escapeTags(title),
      blocks: sections.map((section) => ({ type: 'section', text: section })),
      unfurl_links: false,
    });
  },

  discord: (address, { title, lines, link }) =>
    postJson(address, {
      content: joined(
        title,
        written(lines, same, (words) => `\`${words.replaceAll('`', "'")}\``),
        link,
      ),
      allowed_mentions: { parse: [] },
      flags: DISCORD_NO_EMBEDS,
    }),

  webhook: (address, { title, lines, link, alerts }) =>
    postJson(address, {
      title,
      message: written(lines),
      link: link ?? null,
      alerts: alerts.slice(0, MOST_IN_WEBHOOK),
    }),
};
