import type { JournalEvent } from '../../src-shared/events/index.ts';
import type { Fold } from '../../src-shared/events/run.ts';
import { parseJson } from '../../src-shared/json.ts';
import type { Message, ModelRequest, ToolDefinition } from '../../src-shared/model.ts';
import type { Journal } from './journal.ts';
import { Transcript } from './transcript.ts';

type Reader = Pick<Journal, 'read' | 'part'>;
type Request = JournalEvent<'model.request'>;

/** The request as the model saw it, rebuilt from the journal and therefore redacted. */
export function contextAt(journal: Reader, request: Request): ModelRequest {
  const { system, tools, expects, messages } = request.payload;
  const stored = (hash: string): unknown => parseJson(journal.part(hash) ?? '') ?? [];
  return {
    system: journal.part(system) ?? '',
    tools: stored(tools) as ToolDefinition[],
    expects,
    messages: messages ? (stored(messages) as Message[]) : replayWake(journal, request),
  };
}

function replayWake(journal: Reader, request: Request): readonly Message[] {
  const range = { run: request.run ?? '', before: (request.run_seq ?? 0) + 1 };
  const [lastEnd] = journal.read({
    ...range,
    kinds: ['run.waiting', 'run.finished'],
    newestFirst: true,
    limit: 1,
  });
  const events = journal.read({
    ...range,
    after: lastEnd?.run_seq ?? 0,
    kinds: ['model.request', 'model.response', 'model.amended', 'tool.result', 'run.folded'],
  });
  const transcript = new Transcript();
  // A turn may be asked and answered several times; the last of each is what the run went on with.
  let asked: Request['payload'] | undefined;
  let answered: JournalEvent<'model.amended'>['payload'] | undefined;
  let folds: Fold[] = [];
  const closeTurn = (): void => {
    for (const hash of asked?.parts ?? []) transcript.addText(journal.part(hash) ?? '');
    if (asked && !asked.results_whole) transcript.cutOlderResults();
    if (answered) transcript.addReply(answered.text, answered.tool_calls);
    asked = answered = undefined;
  };
  for (const event of events) {
    if (event.kind === 'model.request') {
      if (event.payload.turn !== asked?.turn) closeTurn();
      for (const fold of folds) transcript.fold(fold);
      folds = [];
      asked = event.payload;
      answered = undefined;
    } else if (event.kind === 'run.folded') {
      folds.push(event.payload);
    } else if (event.kind === 'tool.result') {
      closeTurn();
      const { call_id, name, output, is_error, pictures, kept_whole = false } = event.payload;
      const result = { call_id, name, output, is_error, ...(pictures && { pictures }) };
      transcript.addResult({ type: 'tool_result', ...result }, kept_whole);
    } else {
      answered = event.payload;
    }
  }
  closeTurn();
  return transcript.messages;
}
