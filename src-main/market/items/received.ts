import { type JsonObject, object } from '../../../src-shared/json.ts';
import { omit, pick, withoutEmpty } from '../../bench/wire.ts';
import type { DealSubject } from '../deals/deal-book.ts';
import { withoutOtherDeals } from '../other-deals.ts';
import type { Dispatch, SourceContext } from '../work.ts';
import type { Item } from './envelope.ts';

/** A context with one of these is laid out as the attention line's replies are, and mostly forms. */
const KNOWN_LAYOUTS = ['brief', 'draft', 'current_step'];
const WORDS_OF_OTHERS = ['line', 'change_request', 'the_person_said', 'inbound_replies'];

/** Of a context that we do not know, any part may be the person's words, so all of it is kept. */
function worthKeeping(context: JsonObject): JsonObject {
  const inputs = omit(object(context.inputs), ['files', 'files_count']);
  if (!KNOWN_LAYOUTS.some((key) => key in context)) return { ...context, inputs };
  return { ...pick({ ...object(context.brief), ...context }, WORDS_OF_OTHERS), inputs };
}

/** A later item may repeat nothing of this one, so what it says goes into the deal's record. */
export async function recordItem(
  item: Item,
  subject: DealSubject,
  { store }: SourceContext,
  dispatch: Dispatch,
): Promise<void> {
  const context =
    typeof item.context === 'string' || Array.isArray(item.context)
      ? item.context
      : withoutEmpty(worthKeeping(withoutOtherDeals(object(item.context))));
  // Where the context is not one that we know, the instruction may be all that tells of the person.
  const isKnown = [...KNOWN_LAYOUTS, 'line'].some((key) => key in object(item.context));
  const payload = { id: item.id, kind: item.kind, do: isKnown ? null : (item.do ?? null), context };
  await dispatch.once(
    'received',
    () => store.journal.append({ ...subject, kind: 'item.received', source: 'bench', payload }).seq,
  );
}
