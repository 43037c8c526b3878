import { oneLine } from '../format.ts';
import type { JsonObject } from '../json.ts';

/** What a call did, and the argument that says what it did it to. */
const PHRASES = new Map<string, [phrase: string, argument?: string]>([
  ['web.search', ['Searched the web for', 'query']],
  ['web.fetch', ['Read', 'url']],
  ['http.request', ['Sent a request to', 'url']],
  ['browser.open', ['Opened', 'url']],
  ['browser.observe', ['Looked at the page']],
  ['browser.click', ['Clicked on the page']],
  ['browser.type', ['Typed on the page']],
  ['browser.type_secret', ['Typed a secret on the page']],
  ['browser.wait', ['Waited for the page']],
  ['email.list', ['Checked its mail']],
  ['email.read', ['Read an email']],
  ['email.reply', ['Wrote a reply by email']],
  ['email.send', ['Wrote an email to', 'to']],
  ['memory.save', ['Made a note to remember']],
  ['memory.search', ['Searched its notes for', 'query']],
  ['documents.search', ['Searched your documents for', 'query']],
  ['todo.update', ['Worked on its to-do list']],
  ['secret.generate', ['Made a secret named', 'name']],
  ['wake.set_timer', ['Set itself a timer']],
  ['submit_step_outcome', ['Wrote up the step’s outcome']],
  ['post_step_message', ['Wrote a message']],
  ['post_work_pulse', ['Wrote a check-in']],
  ['deliver_file', ['Prepared a file to deliver']],
  ['propose_act', ['Asked the person’s leave to act']],
  ['wait_outside', ['Chose to wait for someone else']],
  ['files.list', ['Looked through its files']],
  ['files.read', ['Read the file', 'path']],
  ['files.write', ['Wrote the file', 'path']],
  ['files.edit', ['Changed the file', 'path']],
  ['files.convert', ['Made the file', 'to']],
  ['shell.run', ['Ran', 'command']],
  ['image.generate', ['Generated the picture', 'path']],
  ['state.load', ['Looked at its checkpoint']],
  ['state.save', ['Noted its progress']],
  ['result.complete', ['Reported that it is done']],
  ['result.fail', ['Reported that it cannot finish']],
  ['human.request', ['Put a question to you']],
  ['harness_rules_list', ['Looked through its learned rules']],
  ['harness_rules_read', ['Read its learned rules']],
  ['harness_rules_search', ['Searched its learned rules for', 'query']],
  ['harness_rule_status', ['Checked how well a rule is proven']],
  ['harness_notice_read', ['Read about the mistake']],
  ['harness_trace_inspect', ['Looked at the run that went wrong']],
  ['harness_rule_add', ['Proposed the rule', 'rule']],
  ['harness_notice_ack', ['Finished learning from the mistake']],
  ['harness_notice_resolve', ['Decided on no new rule']],
]);

export function toolSentence(name: string, args: JsonObject): string {
  if (name === 'files.read' && args.view === true && typeof args.path === 'string') {
    const page = typeof args.page === 'number' ? `page ${args.page} of ` : '';
    return `Looked at ${page}${oneLine(args.path, 160)}`;
  }
  if (name === 'web.fetch' && typeof args.url === 'string' && typeof args.save_as === 'string')
    return `Saved ${oneLine(args.url, 100)} as ${oneLine(args.save_as, 60)}`;
  const [phrase, argument] = PHRASES.get(name) ?? [];
  if (phrase && !argument) return phrase;
  const object = argument && args[argument];
  return phrase && typeof object === 'string'
    ? `${phrase} ${oneLine(object, 160)}`
    : `Used ${name}`;
}
