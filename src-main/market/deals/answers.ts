import { type JsonObject, rows } from '../../../src-shared/json.ts';
import { text } from '../../bench/wire.ts';
import type { DealBook, DealSubject } from './deal-book.ts';

/** The bench's lists of answers are not documented, and name their two parts in several ways. */
export function answersIn(lists: unknown[]): { question: string; answer: string }[] {
  return lists.flatMap(rows).flatMap((row: JsonObject) => {
    const question = text(row.question) ?? text(row.title) ?? text(row.asked);
    const answer = text(row.answer) ?? text(row.words) ?? text(row.text);
    return question && answer ? [{ question, answer }] : [];
  });
}

/** The same answer is shown again with every later step, and is recorded once. */
export function recordAnswers(deals: DealBook, subject: DealSubject, ...lists: unknown[]): void {
  for (const answered of answersIn(lists)) deals.record(subject, 'deal.answered', answered);
}
