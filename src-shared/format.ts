// How figures and times read, in the window, the tray and notifications alike.
import type { SpendTotal } from './model.ts';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** Epoch milliseconds or an ISO time. */
type Moment = number | string;

function dollars(amount: number, digits: number): string {
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return `${amount < 0 ? '−' : ''}$${Math.abs(amount).toLocaleString('en-US', options)}`;
}

/** A cost. Less than a cent keeps its digits, so that it never reads as free. */
export function formatUsd(usd: number): string {
  if (usd > 0 && usd < 0.0001) return '<$0.0001';
  return dollars(usd, usd > 0 && usd < 0.01 ? 4 : 2);
}

/** A price: whole dollars drop their cents. */
export function formatCents(cents: number): string {
  return dollars(cents / 100, cents % 100 === 0 ? 0 : 2);
}

export function formatCount(count: number): string {
  const notation = count >= 10_000 ? 'compact' : 'standard';
  return count.toLocaleString('en-US', { notation, maximumFractionDigits: 1 });
}

function isInTokens({ calls, unpricedCalls }: SpendTotal): boolean {
  return calls > 0 && unpricedCalls === calls;
}

/** Dollars, or tokens where no call had a price. Dollars that hold an estimate are marked with ≈. */
export function formatSpend(spend: SpendTotal): string {
  if (isInTokens(spend)) return `${formatCount(spend.inputTokens + spend.outputTokens)} tokens`;
  return `${spend.estimated || spend.guessedUsd ? '≈ ' : ''}${formatUsd(spend.usd)}`;
}

/** The part of a figure that no vendor reported, in a few words. Empty when there is none. */
export function formatGuess(spend: SpendTotal, inTokens = isInTokens(spend)): string {
  const part = inTokens ? spend.guessedTokens : spend.guessedUsd;
  if (part && part >= (inTokens ? spend.inputTokens + spend.outputTokens : spend.usd) - 1e-9)
    return 'all of it estimated';
  return part ? `${(inTokens ? formatCount : formatUsd)(part)} of it estimated` : '';
}

export function formatPercent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < MINUTE) return `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)} s`;
  if (ms < HOUR) return `${Math.round(ms / MINUTE)} min`;
  if (ms < 2 * DAY) return `${Math.round(ms / HOUR)} h`;
  return `${Math.round(ms / DAY)} days`;
}

// The bench's times are strangers' text too: one that is no time is shown as it came.
// Making a format costs far more than using it.
const momentFormats = new Map<string, Intl.DateTimeFormat>();

function formatMoment(moment: Moment, options: Intl.DateTimeFormatOptions): string {
  const date = new Date(moment);
  if (Number.isNaN(date.getTime())) return oneLine(String(moment), 16);
  // A format keeps the time zone that it was made in, and a laptop may change zones.
  const key = JSON.stringify([options, date.getTimezoneOffset()]);
  const format = momentFormats.get(key) ?? new Intl.DateTimeFormat(undefined, options);
  momentFormats.set(key, format);
  return format.format(date);
}

export function formatTime(moment: Moment): string {
  return formatMoment(moment, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
}

export function formatDate(moment: Moment): string {
  const thisYear = new Date(moment).getFullYear() === new Date().getFullYear();
  const year = thisYear ? undefined : 'numeric';
  return formatMoment(moment, { day: 'numeric', month: 'short', year });
}

export function formatDateTime(moment: Moment): string {
  if (Number.isNaN(new Date(moment).getTime())) return formatDate(moment);
  return `${formatDate(moment)}, ${formatTime(moment)}`;
}

/** "5 min ago", "in 3 days". */
export function formatRelative(moment: Moment, now: number): string {
  const ahead = new Date(moment).getTime() - now;
  if (Number.isNaN(ahead)) return formatDate(moment);
  if (Math.abs(ahead) < MINUTE) return ahead > 2000 ? 'in under a minute' : 'just now';
  return ahead > 0 ? `in ${formatDuration(ahead)}` : `${formatDuration(-ahead)} ago`;
}

/** At most `limit` characters, never ending in half of one. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

/** One line of a stranger's text that cannot reorder the words around it. */
export function oneLine(text: string, limit: number): string {
  const start = text.slice(0, limit * 4).replace(/[\u202A-\u202E\u2066-\u2069]/g, '');
  return clip(start.replace(/[\s\p{Cc}]+/gu, ' ').trim(), limit);
}

/** `final_toll` reads "Final toll". */
export function humanize(name: string): string {
  const words = name.replace(/[_.-]+/g, ' ').trim();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** Ends the text with a full stop, unless it has an ending of its own. */
export function asSentence(text: string): string {
  return /[.!?…]$/.test(text) ? text : `${text}.`;
}
