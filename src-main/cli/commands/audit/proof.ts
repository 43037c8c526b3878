import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import {
  verdictOn,
  type CsvTable,
  type DealReport,
  type Disclosure,
  MARK_MEANINGS,
  type Verification,
} from '../../../../src-shared/audit.ts';
import type { EventMark } from '../../../../src-shared/events/index.ts';
import { formatCount, plural } from '../../../../src-shared/format.ts';
import type { Agent } from '../../../api/operations/agents.ts';
import { agentCommand, commandGroup, examples, numberBetween } from '../../options.ts';
import { EXIT, report } from '../../output.ts';
import { agentAction, untilStopped } from '../../session.ts';

interface ExportFlags extends Partial<Disclosure> {
  round?: number;
  output?: string;
  preview?: boolean;
  span?: boolean;
  json?: boolean;
}

const loadAudit = () => import('../../../api/operations/audit.ts');

function verificationLines({
  fault,
  events,
  parts,
  artifacts,
  head,
  marks,
  notes,
  deal,
}: Verification): string[] {
  if (fault) return [`The chain is broken. ${fault.message}`, ...notes];
  return [
    `The chain is intact: ${plural(events, 'event')}, ${plural(parts, 'prompt part')} and ${plural(artifacts, 'file')} match their hashes.`,
    `Head: event ${head.seq}, ${head.hash}`,
    ...(deal
      ? [
          `Want ${deal.want}: ${plural(deal.shown, 'event')} shown, ${formatCount(deal.withheld)} with content withheld.`,
          ...verdictOn(deal),
        ]
      : []),
    ...Object.entries(marks).map(
      ([mark, count]) =>
        `Marked ${mark}: ${plural(count, 'event')}, ${MARK_MEANINGS[mark as EventMark] ?? 'a mark of a newer release'}.`,
    ),
    ...notes,
  ];
}

function previewLines({ lines, shown, withheld }: DealReport): string[] {
  return [
    ...lines.map(
      ({ seq, text, withheld: matters }) =>
        `${String(seq).padStart(6)}  ${text}${matters.length > 0 ? `  [withheld: ${matters.join(', ')}]` : ''}`,
    ),
    `${plural(shown, 'event')} would be shown, and ${formatCount(withheld)} withheld. Nothing was written.`,
  ];
}

async function verify(path: string, flags: { json?: boolean }): Promise<void> {
  const { verifyPath } = await loadAudit();
  const verification = await verifyPath(path);
  report(flags, verification, () => verificationLines(verification));
  if (!verification.ok) process.exitCode = EXIT.failedCheck;
}

async function exportDeal(agent: Agent, id: string, flags: ExportFlags): Promise<void> {
  const audit = await loadAudit();
  const { words = false, contacts = false, files = false, output = '.' } = flags;
  const choice = {
    ...audit.findDeal(agent, id, flags.round),
    disclosure: { words, contacts, files },
  };
  if (flags.preview) {
    const preview = await audit.previewDeal(agent, choice);
    return report(flags, preview, () => previewLines(preview));
  }
  const isFolder =
    /[/\\]$/.test(output) || statSync(output, { throwIfNoEntry: false })?.isDirectory();
  const path = isFolder ? join(output, audit.dealFileName(choice)) : output;
  const written = await untilStopped((signal) =>
    audit.exportDeal(agent, { ...choice, span: flags.span }, path, { signal }),
  );
  report(flags, written, () => [
    `Wrote ${written.report} and ${written.proof}`,
    ...verificationLines(written.verification),
  ]);
  if (!written.verification.ok) process.exitCode = EXIT.failedCheck;
}

async function exportTable(
  agent: Agent,
  table: CsvTable,
  flags: { output: string; json?: boolean },
): Promise<void> {
  await (await loadAudit()).exportTable(agent, table, flags.output);
  report(flags, { path: flags.output }, () => `Wrote ${flags.output}`);
}

export function register(program: Command): void {
  program
    .command('verify')
    .description("check every hash of an agent's journal or of an exported deal; exit 1 at a fault")
    .argument('<config-or-file>', "an agent's agent.yaml or folder, or an exported .proof.jsonl")
    .option('--json', 'print JSON')
    .action(verify);

  const exports = commandGroup(
    program,
    'export',
    'hand over a deal, or save deals and spend as CSV',
  );
  agentCommand(exports, 'deal')
    .description('write one deal as an HTML report and a file that anyone can verify')
    .argument('<id>', 'the id of the deal or of its want')
    .option('--round <n>', 'which round of a reposted want (default: the newest)', numberBetween(0))
    .option('--words', "include the person's words, and all that may quote them")
    .option('--contacts', 'include email addresses, phone numbers and mail')
    .option('--files', 'include files and their names')
    .option('--span', "prove only the deal's own span of the chain, which is quick at any size")
    .option('--preview', 'show what would be handed over, and write nothing')
    .option('-o, --output <path>', 'the report, or a folder for it (default: this folder)')
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      examples(['export deal my-agent WANT_ID --words --preview', 'look before handing over']),
    )
    .action(agentAction(exportDeal));
  const tables = { deals: 'one row for each want', spend: 'one row for each model call' };
  for (const table of ['deals', 'spend'] as const) {
    agentCommand(exports, table)
      .description(`write a CSV with ${tables[table]}`)
      .option('-o, --output <path>', 'the file', `agent-${table}.csv`)
      .option('--json', 'print JSON')
      .action(agentAction((agent, flags: { output: string }) => exportTable(agent, table, flags)));
  }
}
