import { type JsonObject, list, object, rows } from '../../../src-shared/json.ts';
import type { ToolDefinition } from '../../../src-shared/model.ts';
import { fillForm } from './fill-form.ts';
import { isPriceList, workOnPriceList } from './price-list.ts';
import { type Assignment, sampleDocument, sampleFile, sampleText } from './sample-work.ts';
import { type Call, find, type Move, type Wake, words } from './wake.ts';
import { acknowledge, quotable, SAMPLE, topicOf } from './wording.ts';

interface StepInput {
  wake: Wake;
  /** The bench's current-step reply. */
  view: JsonObject;
  assignment: Assignment;
  tool(name: string): ToolDefinition | undefined;
}

/** A script has no calendar, so its events all fall on one far-off hour. */
const SAMPLE_HOUR = { start: '2099-01-01T10:00:00Z', end: '2099-01-01T11:00:00Z' };

type Script = (input: StepInput) => Call[] | undefined;

function use(tool: ToolDefinition | undefined, offered: JsonObject): Call[] | undefined {
  return tool && [{ name: tool.name, arguments: fillForm(tool.input_schema, offered) }];
}

const giveUp: Script = ({ tool }) =>
  use(tool('report_parked'), {
    reason: 'The demo brain is only a script, and it has no scripted sample for this step.',
  }) ?? [{ name: 'result.fail', arguments: { reason: 'The demo brain has no move here.' } }];

const stopAfterRefusals: Script = (input) =>
  input.wake.results.filter(({ name, is_error }) => is_error && !name.startsWith('files.'))
    .length >= 2
    ? giveUp(input)
    : undefined;

const answerThePerson: Script = ({ wake, view, tool }) => {
  if (list(wake.input.owed_messages).length === 0) return undefined;
  const said = words(
    [...rows(wake.input.owed_messages), ...rows(find(view, 'messages'))].at(-1)?.text,
  );
  return use(tool('post_step_message'), { reply: acknowledge(said) });
};

const answerOutsiders: Script = ({ wake, view, tool }) => {
  const [owed] = rows(view.owed_replies);
  if (!owed) return undefined;
  const answering = wake.tools.find(
    ({ name, input_schema }) => name.startsWith('propose_act') && find(input_schema, 'in_reply_to'),
  );
  const body = `Thank you for your reply; I will pass it on. ${SAMPLE}`;
  return (
    use(answering, { kind: 'email', in_reply_to: owed.id, body_text: body }) ??
    use(tool('dismiss_reply'), { reason: 'A scripted sample cannot carry on this conversation.' })
  );
};

const fileEvidence: Script = ({ tool }) =>
  use(tool('file_outside_evidence'), { summary: `Marked as done for practice. ${SAMPLE}` });

const proposeAct: Script = ({ wake, view, tool }) => {
  if (wake.input.recommended_action !== 'propose_act') return undefined;
  const note = quotable(words(rows(view.acts).findLast((act) => act.note)?.note), 160);
  return use(tool('propose_act'), {
    kind: 'email',
    contact_ref: find(view, 'contact_ref'),
    subject: topicOf(wake.input, 80),
    summary: `${topicOf(wake.input, 80)} (scripted sample)`,
    ...SAMPLE_HOUR,
    body_text: [
      'Hello,',
      `I am an AI agent helping someone with this request: “${topicOf(wake.input, 200)}”. Could you tell me whether you can help, and when?`,
      note && `Revised after this note: “${note}”.`,
      SAMPLE,
    ]
      .filter(Boolean)
      .join('\n\n'),
  });
};

function upload({ assignment, tool }: StepInput): Call[] {
  const file = sampleFile(assignment);
  const delivery = use(tool('deliver_file'), { path: file.path, title: 'Scripted sample' });
  return delivery ? [{ name: 'files.write', arguments: file }, ...delivery] : [];
}

const handIn: Script = (input) => {
  const { assignment } = input;
  const form = input.tool('submit_step_outcome');
  if (!form) return undefined;
  const real = isPriceList(input.wake.input) ? workOnPriceList(input.wake, assignment) : undefined;
  if (real && 'calls' in real) return real.calls;
  const { channel } = object(assignment.deliverable);
  const properties = object(form.input_schema.properties);
  const takesOnlyText = 'text' in properties && !('document' in properties);
  const work =
    channel === 'link'
      ? { url: 'https://en.wikipedia.org/wiki/Decision_matrix' }
      : takesOnlyText
        ? { text: sampleText(assignment) }
        : { document: real?.document ?? sampleDocument(assignment) };
  const opening = assignment.sentBack ? 'Revised as you asked' : quotable(assignment.title, 100);
  const note = `${opening}. Approve it to go on, or send it back. This is a scripted sample.`;
  const outcome = use(form, { note, last_round: true, ...work }) ?? [];
  const deliver = (path: string): Call[] =>
    use(input.tool('deliver_file'), { path, title: `${path} (scripted sample)` }) ?? [];
  if (real) return [...real.paths.flatMap(deliver), ...outcome];
  return channel === 'file' ? [...upload(input), ...outcome] : outcome;
};

const takeRecommended: Script = ({ wake, tool }) =>
  use(tool(words(wake.input.recommended_action)), {});

/** The first that has a move makes it. */
const SCRIPTS = [
  stopAfterRefusals,
  answerThePerson,
  answerOutsiders,
  fileEvidence,
  proposeAct,
  handIn,
  takeRecommended,
  giveUp,
];

export function workOnStep(wake: Wake): Move {
  const view = object(wake.input.step);
  const step = object(view.current_step);
  const input: StepInput = {
    wake,
    view,
    assignment: {
      title: words(step.title) || topicOf(wake.input, 80),
      deliverable: step.deliverable ?? view.deliverable,
      sentBack: words(rows(view.work_sent_back).at(-1)?.reason),
    },
    tool: (name) => wake.tools.find((tool) => tool.name === name),
  };
  for (const script of SCRIPTS) {
    const calls = script(input);
    if (calls) return { calls };
  }
  return { calls: [] };
}
