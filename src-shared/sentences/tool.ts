import { oneLine } from '../format.ts';
import type { JsonObject } from '../json.ts';

type Phrase = [past: string, present: string, rest: string, argument?: string];

/** A verb in both forms, what follows it, and the argument that says what the call is about. */
const PHRASES = new Map<string, Phrase>([
  ['web.search', ['Searched', 'search', 'the web for', 'query']],
  ['web.fetch', ['Read', 'read', '', 'url']],
  ['http.request', ['Sent', 'send', 'a request to', 'url']],
  ['browser.open', ['Opened', 'open', '', 'url']],
  ['browser.observe', ['Looked', 'look', 'at the page']],
  ['browser.click', ['Clicked', 'click', 'on the page']],
  ['browser.type', ['Typed', 'type', 'on the page']],
  ['browser.type_secret', ['Typed', 'type', 'a secret on the page']],
  ['browser.wait', ['Waited', 'wait', 'for the page']],
  ['email.list', ['Checked', 'check', 'its mail']],
  ['email.read', ['Read', 'read', 'an email']],
  ['email.reply', ['Wrote', 'write', 'a reply by email']],
  ['email.send', ['Wrote', 'write', 'an email to', 'to']],
  ['memory.save', ['Made', 'make', 'a note to remember']],
  ['memory.search', ['Searched', 'search', 'its notes for', 'query']],
  ['documents.search', ['Searched', 'search', 'your documents for', 'query']],
  ['todo.update', ['Worked', 'work', 'on its to-do list']],
  ['secret.generate', ['Made', 'make', 'a secret named', 'secret_name']],
  ['wake.set_timer', ['Set', 'set', 'itself a timer']],
  ['submit_step_outcome', ['Sent', 'send', 'the step’s outcome']],
  ['post_step_message', ['Sent', 'send', 'a message']],
  ['post_work_pulse', ['Sent', 'send', 'a check-in']],
  ['deliver_file', ['Uploaded', 'upload', '', 'path']],
  ['propose_act', ['Asked', 'ask', 'the person’s leave to act']],
  ['wait_outside', ['Declared', 'declare', 'a wait for someone else']],
  ['files.list', ['Looked', 'look', 'through its files']],
  ['files.read', ['Read', 'read', 'the file', 'path']],
  ['files.write', ['Wrote', 'write', 'the file', 'path']],
  ['files.edit', ['Changed', 'change', 'the file', 'path']],
  ['files.convert', ['Made', 'make', 'the file', 'to']],
  ['shell.run', ['Ran', 'run', '', 'command']],
  ['image.generate', ['Generated', 'generate', 'the picture', 'path']],
  ['state.load', ['Looked', 'look', 'at its checkpoint']],
  ['state.save', ['Noted', 'note', 'its progress']],
  ['result.complete', ['Reported', 'report', 'that it is done']],
  ['result.fail', ['Reported', 'report', 'that it cannot finish']],
  ['human.request', ['Put', 'put', 'a question to you']],
  ['harness_rules_list', ['Looked', 'look', 'through its learned rules']],
  ['harness_rules_read', ['Read', 'read', 'its learned rules']],
  ['harness_rules_search', ['Searched', 'search', 'its learned rules for', 'query']],
  ['harness_rule_status', ['Checked', 'check', 'how well a rule is proven']],
  ['harness_notice_read', ['Read', 'read', 'about the mistake']],
  ['harness_trace_inspect', ['Looked', 'look', 'at the run that went wrong']],
  ['harness_rule_add', ['Proposed', 'propose', 'the rule', 'rule']],
  ['harness_notice_ack', ['Finished', 'finish', 'learning from the mistake']],
  ['harness_notice_resolve', ['Decided', 'decide', 'on no new rule']],
]);

function phraseOf(name: string, args: JsonObject): Phrase {
  const { path, page, url, save_as: saved } = args;
  if (name === 'files.read' && args.view === true && typeof path === 'string') {
    const which = typeof page === 'number' ? `page ${page} of ` : '';
    return ['Looked', 'look', `at ${which}${oneLine(path, 160)}`];
  }
  if (name === 'web.fetch' && typeof url === 'string' && typeof saved === 'string')
    return ['Saved', 'save', `${oneLine(url, 100)} as ${oneLine(saved, 60)}`];
  const phrase = PHRASES.get(name);
  if (phrase && !phrase[3]) return phrase;
  const object = phrase?.[3] && args[phrase[3]];
  return phrase && typeof object === 'string'
    ? [phrase[0], phrase[1], `${phrase[2]} ${oneLine(object, 160)}`.trim()]
    : ['Used', 'use', name];
}

/** What a call that succeeded did: "Wrote the file note.txt". */
export function toolSentence(name: string, args: JsonObject): string {
  const [past, , rest] = phraseOf(name, args);
  return `${past} ${rest}`;
}

/** What a call is meant to do: "write the file note.txt". */
export function toolIntent(name: string, args: JsonObject): string {
  const [, present, rest] = phraseOf(name, args);
  return `${present} ${rest}`;
}
