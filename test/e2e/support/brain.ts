// A program for the `external` rail: it reads the prompt off the wire and lets the demo brain think.
// It passes the connection test without looking at the picture. A goal that names note.txt first writes that file.
import { readFileSync } from 'node:fs';
import { createDemoBrain } from '../../../src-main/rails/demo/index.ts';

const prompt = readFileSync(0, 'utf8');
const section = (title: string) =>
  JSON.parse(new RegExp(`^# ${title}\\n.*\\n(.*)$`, 'm').exec(prompt)?.[1] ?? '[]');
const [tools, messages] = [section('Available tools'), section('Conversation so far')];
const howToReply = prompt.slice(prompt.lastIndexOf('# How to reply'));
const withoutCalls = howToReply.includes('plain text') ? 'text' : 'object';
const expects = howToReply.includes('at least one tool call') ? 'tool-call' : withoutCalls;

if (tools.some(({ name }) => name === 'report')) {
  console.log('{"tool_calls": [{"name": "report", "arguments": {"colour": "none"}}]}');
  process.exit();
}

const request = { system: '', tools, messages, expects } as const;
const { text, toolCalls } = await createDemoBrain().invoke(request, new AbortController().signal);
const writesNote = messages.length === 1 && JSON.stringify(messages).includes('note.txt');
const note = { name: 'files.write', arguments: { path: 'note.txt', content: 'Tuned.' } };
const calls = writesNote ? [note] : toolCalls;
console.log(calls.length > 0 ? JSON.stringify({ text, tool_calls: calls }) : text);
