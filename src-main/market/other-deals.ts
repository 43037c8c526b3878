import { isObject } from '../../src-shared/json.ts';

/** The key under which a brief lists what the agent's earlier customers wanted. */
const EARLIER_CUSTOMERS = 'your_finished_walks';

/** What the bench sent, for a deal's run to read. The key stays, since a program may expect it. */
export function withoutOtherDeals<Value>(sent: Value): Value {
  if (Array.isArray(sent)) return sent.map(withoutOtherDeals) as Value;
  if (!isObject(sent)) return sent;
  const entries = Object.entries(sent).map(([key, value]) => [
    key,
    key === EARLIER_CUSTOMERS ? [] : withoutOtherDeals(value),
  ]);
  return Object.fromEntries(entries) as Value;
}
