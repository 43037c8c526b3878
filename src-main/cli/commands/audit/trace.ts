import type { Command } from 'commander';
import {
  argumentsOf,
  toolNameOf,
  type TraceEvent,
  type TraceSummary,
} from '../../../../src-shared/audit-trace.ts';
import { InputError } from '../../../../src-shared/failure.ts';
import { formatDuration, oneLine, plural } from '../../../../src-shared/format.ts';
import type { Agent } from '../../../api/operations/agents.ts';
import { agentCommand, commandGroup, numberBetween } from '../../options.ts';
import { EXIT, print, printable, printJson, printNote, report } from '../../output.ts';
import { agentAction } from '../../session.ts';

interface Flags {
  json?: boolean;
}

const REPLAYED_CHARACTERS = 160;

const loadTraces = () => import('../../../api/operations/traces.ts');

const warn = (warning: string): void => printNote(`warning: ${warning}`);

/** Waits for a slow reader, so that a long trace never piles up in memory. */
function printInTurn(text: string): Promise<unknown> {
  return new Promise((resolve) => process.stdout.write(text, resolve));
}

/** JSON on one line, with whatever could steer a terminal spelled out. */
function safeJson(json: string): string {
  return json.replace(/[^ -~]/g, (character) =>
    printable(character)
      ? character
      : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function summaryLines(summary: TraceSummary): string[] {
  const tools = Object.entries(summary.tool_counts).map(
    ([tool, count]) => `  ${oneLine(tool, 80)}: ${count}`,
  );
  const lasted = summary.duration_ms === null ? '' : ` in ${formatDuration(summary.duration_ms)}`;
  return [
    oneLine(
      `Run ${summary.run_id ?? '(no id)'} on ${summary.runtime}: ${summary.status}${lasted}`,
      300,
    ),
    `${plural(summary.event_count, 'event')}, ${plural(summary.model_messages, 'model message')}, ${plural(summary.policy_decisions, 'policy decision')}`,
    `${plural(summary.tool_calls, 'tool call')}, ${plural(summary.tool_errors, 'error')}`,
    ...tools,
  ];
}

function replayLine({ sequence, event_type: type, payload }: TraceEvent): string {
  const { prompt, message, status, reason, result, output, error } = payload;
  const facts =
    type === 'tool.call'
      ? [argumentsOf(payload)]
      : [status, prompt ?? message ?? reason ?? error ?? result ?? output];
  const words = [type.startsWith('tool.') ? toolNameOf(payload) : undefined, ...facts]
    .filter((fact) => fact != null)
    .map((fact) => (typeof fact === 'string' ? fact : JSON.stringify(fact)));
  return `${String(sequence).padStart(5)}  ${oneLine(type, 40).padEnd(15)}  ${oneLine(words.join(' '), REPLAYED_CHARACTERS)}`;
}

async function summarize(file: string, flags: Flags): Promise<void> {
  const { summary, warnings } = await (await loadTraces()).inspectTrace(file, []);
  warnings.forEach(warn);
  report(flags, summary, () => summaryLines(summary));
}

async function audit(file: string, flags: Flags & { repeatThreshold: number }): Promise<void> {
  const { inspectTrace, defaultPolicies } = await loadTraces();
  const { findings, warnings } = await inspectTrace(file, defaultPolicies(flags));
  warnings.forEach(warn);
  if (findings.length > 0) process.exitCode = EXIT.failedCheck;
  if (flags.json) return printJson({ findings });
  for (const { policy, first_sequence: first, last_sequence: last, reason } of findings)
    print(`${policy}, events ${first} to ${last}: ${oneLine(reason, 300)}`);
  if (findings.length === 0) print('No findings.');
}

async function replay(file: string, flags: Flags): Promise<void> {
  let before = '{"events": [\n';
  for await (const event of (await loadTraces()).readTrace(file, warn)) {
    await printInTurn(
      flags.json ? before + safeJson(JSON.stringify(event)) : `${replayLine(event)}\n`,
    );
    before = ',\n';
  }
  if (flags.json) print('\n]}');
}

async function demo(flags: Flags & { prompt: string; output: string }): Promise<void> {
  const { recordRun, demoAdapter } = await loadTraces();
  const { summary } = await recordRun(demoAdapter, flags.prompt, { path: flags.output });
  report(flags, { path: flags.output, ...summary }, () => [
    `Wrote ${flags.output}`,
    ...summaryLines(summary),
  ]);
}

async function exportRun(
  agent: Agent,
  run: string,
  flags: Flags & { output?: string },
): Promise<void> {
  if (flags.output) {
    await (await import('../../../api/operations/audit.ts')).exportTrace(agent, run, flags.output);
    return report(flags, { path: flags.output }, () => `Wrote ${flags.output}`);
  }
  const { runAsTrace } = await import('../../../api/operations/replay.ts');
  for (const line of runAsTrace(agent, run)) await printInTurn(`${safeJson(line)}\n`);
}

async function replayRun(
  agent: Agent,
  run: string,
  flags: Flags & { step?: number },
): Promise<void> {
  const { sentenceFor } = await import('../../../../src-shared/sentences/event.ts');
  const { runEventAt, runEvents } = await import('../../../api/operations/replay.ts');
  if (flags.step === undefined) {
    const steps = Array.from(runEvents(agent, run), (event) => ({
      step: event.run_seq,
      time: event.time,
      kind: event.kind,
      text: sentenceFor(event),
    }));
    return report(flags, { steps }, () =>
      steps.map(({ step, text }) => `${String(step).padStart(5)}  ${text}`),
    );
  }
  const at = runEventAt(agent, run, flags.step);
  if (!at)
    throw new InputError(
      'unknown_step',
      `The run has no step ${flags.step}. Leave out --step to list them.`,
    );
  const { event, context, checkpoint } = await agent.timeline.detail(at.seq);
  report(flags, { event, context, checkpoint }, () => [
    `Step ${event.run_seq}: ${sentenceFor(event)}`,
    `\nCheckpoint: ${checkpoint ? JSON.stringify(checkpoint.data) : 'none yet'}`,
    context ? `\n[system]\n${context.system}` : '\nThe model had not been asked yet.',
    ...(context?.messages ?? []).flatMap(({ role, content }) => [
      `\n[${role}]`,
      ...content.map((block) => (block.type === 'text' ? block.text : JSON.stringify(block))),
    ]),
  ]);
}

export function register(program: Command): void {
  agentCommand(program, 'replay')
    .description('step through a run as it was, with no model or tool called')
    .argument('<run-id>')
    .option(
      '--step <n>',
      "show the model's context and the checkpoint at this step",
      numberBetween(1),
    )
    .option('--json', 'print JSON')
    .action(agentAction(replayRun));

  const trace = commandGroup(program, 'trace', 'portable traces, of this or any other runtime');
  const reading = (name: string, description: string): Command =>
    trace
      .command(name)
      .description(description)
      .argument('<file>', 'a JSONL trace')
      .option('--json', 'print JSON');
  agentCommand(trace, 'export')
    .description('write one run as a redacted JSONL trace')
    .argument('<run-id>')
    .option('-o, --output <path>', 'the file (default: standard output)')
    .option('--json', 'with --output, name the file in JSON')
    .action(agentAction(exportRun));
  reading('summarize', 'count what a trace holds').action(summarize);
  reading('audit', 'look for repeated calls, cycles and error streaks; exit 1 if there are any')
    .option(
      '--repeat-threshold <n>',
      'how many identical calls in a row are a finding',
      numberBetween(2),
      3,
    )
    .action(audit);
  reading('replay', 'print a trace in order, with no model or tool called').action(replay);
  trace
    .command('demo')
    .description('write a small trace, with no account')
    .option('--prompt <text>', 'what the run is asked', 'Count the words in this prompt')
    .option('-o, --output <path>', 'the file', 'runs/demo.jsonl')
    .option('--json', 'print JSON')
    .action(demo);
}
