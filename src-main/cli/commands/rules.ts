import type { Command } from 'commander';
import { formatDateTime, formatSpend, plural } from '../../../src-shared/format.ts';
import {
  DEMO_CANNOT_LEARN,
  type EvalCase,
  evidenceSentence,
  type LearningOverview,
  type RegressionReport,
  type RuleDetail,
  type RuleView,
  type ScoredTask,
  standingOf,
  workName,
} from '../../../src-shared/learning.ts';
import type { Agent } from '../../api/operations/agents.ts';
import { agentCommand, examples, numberBetween } from '../options.ts';
import { EXIT, oneLine, printNote, report } from '../output.ts';
import { agentAction, untilStopped } from '../session.ts';

interface Flags {
  json?: boolean;
  all?: boolean;
  repair?: boolean;
  scores?: boolean;
  list?: boolean;
  limit: number;
}

const IS_OFF =
  'Learning is off, so no run reads any rule. `toll-harness rules on CONFIG` turns it on.';

const loadLearning = () => import('../../api/operations/learning.ts');

function orElse(lines: string[], none: string): string[] {
  return lines.length > 0 ? lines : [none];
}

function ruleLines(rule: RuleView): string[] {
  return [
    `${rule.id}  ${standingOf(rule)}  ${rule.scope}`,
    `  ${rule.rule}`,
    `  ${evidenceSentence(rule)}`,
  ];
}

function taskLine({ time, title, scores, alerts, runs }: ScoredTask): string {
  const figures = Object.entries(scores).map(([metric, value]) => `${metric} ${value.toFixed(2)}`);
  const outcome = alerts.length > 0 ? 'went wrong' : 'went well';
  return `${formatDateTime(time)}  ${oneLine(title)}: ${outcome} (${figures.join(', ')}), run ${runs[0]}`;
}

function overviewLines({
  enabled,
  rules,
  pending_notices,
  tasks,
  cost,
}: LearningOverview): string[] {
  const counts = (['active', 'provisional', 'retired', 'off'] as const).map(
    (standing) => `${rules.filter((rule) => standingOf(rule) === standing).length} ${standing}`,
  );
  return [
    enabled ? 'Learning is on.' : IS_OFF,
    `Rules: ${counts.join(', ')}`,
    `Waiting for a repair: ${plural(pending_notices, 'notice')}`,
    `Runs that read a rule: ${tasks.read_a_rule} of the last ${tasks.scored}`,
    `Cost: ${formatSpend(cost.total)} (repairs ${formatSpend(cost.repair)}, looking up rules ${formatSpend(cost.lookup)}, regression runs ${formatSpend(cost.regression)})`,
  ];
}

function detailLines(rule: RuleDetail): string[] {
  return [
    ...ruleLines(rule),
    `Why: ${rule.rationale}`,
    `From ${rule.source_notice_id}: ${oneLine(rule.notice?.summary ?? '')}`,
    `Read by ${plural(rule.times_read, 'run')}`,
    ...rule.readers.map((task) => `  ${taskLine(task)}`),
  ];
}

function caseLine({ id, kind, work_kind, replay_input }: EvalCase): string {
  return `${id}  ${kind}  ${workName(work_kind)} for “${oneLine(replay_input.want)}”`;
}

const NO_CASES =
  'The eval set is empty. It fills as deals go wrong or are delivered while learning is on.';

function regressionLines({ cases, clean, spend }: RegressionReport): string[] {
  if (cases.length === 0) return [NO_CASES];
  const lines = cases.map(({ id, kind, work_kind, result, reason = '' }) =>
    `${id}  ${kind}  ${workName(work_kind)}: ${result}. ${oneLine(reason)}`.trim(),
  );
  const replayed = cases.some(({ result }) => result !== 'skipped');
  const verdict = clean ? 'Nothing got worse.' : 'Something got worse.';
  return [
    ...lines,
    `${replayed ? verdict : 'No case could be replayed.'} It cost ${formatSpend(spend)}.`,
  ];
}

async function list(agent: Agent, flags: Flags): Promise<void> {
  const { learningOverview } = await loadLearning();
  const { enabled, rules } = learningOverview(agent);
  const shown = rules.filter(({ status }) => flags.all || status !== 'retired');
  if (!enabled) printNote(IS_OFF);
  report(flags, { rules: shown }, () => orElse(shown.flatMap(ruleLines), 'No rules to show.'));
}

async function status(agent: Agent, id: string | undefined, flags: Flags): Promise<void> {
  const { learningOverview, ruleDetail } = await loadLearning();
  if (id === undefined) {
    const overview = learningOverview(agent);
    return report(flags, overview, () => overviewLines(overview));
  }
  const detail = ruleDetail(agent, id);
  report(flags, detail, () => detailLines(detail));
}

async function validate(agent: Agent, flags: Flags): Promise<void> {
  const { learningOverview, validateRules } = await loadLearning();
  const judged = new Set((await validateRules(agent)).map(({ id }) => id));
  if (flags.repair) await untilStopped((signal) => agent.learn(signal));
  const { rules, pending_notices } = learningOverview(agent);
  const decided = rules.filter(({ id }) => judged.has(id));
  const pending = rules.filter((rule) => standingOf(rule) === 'provisional');
  report(flags, { decided, pending, pending_notices }, () => [
    ...orElse(decided.flatMap(ruleLines), 'No verdict was due.'),
    ...pending.flatMap(ruleLines),
    `Waiting for a repair: ${plural(pending_notices, 'notice')}`,
  ]);
}

async function regress(agent: Agent, flags: Flags): Promise<void> {
  const { evalSet } = await loadLearning();
  if (flags.list) {
    const cases = evalSet(agent);
    return report(flags, { cases }, () => orElse(cases.map(caseLine), NO_CASES));
  }
  const { runRegression } = await import('../../api/operations/rehearsal.ts');
  const result = await untilStopped((signal) =>
    runRegression(agent, { all: flags.all, signal, onProgress: printNote }),
  );
  report(flags, result, () => regressionLines(result));
  if (!result.clean) process.exitCode = EXIT.failedCheck;
}

async function journal(agent: Agent, flags: Flags): Promise<void> {
  const limit = Math.floor(flags.limit);
  const { learningJournal, scoreHistory } = await loadLearning();
  if (flags.scores) {
    const scores = scoreHistory(agent, limit);
    return report(flags, { scores }, () =>
      orElse(scores.map(taskLine), 'No work has been scored yet.'),
    );
  }
  const entries = learningJournal(agent, limit);
  const lines = entries.map(({ time, summary }) => `${formatDateTime(time)}  ${oneLine(summary)}`);
  report(flags, { entries }, () => orElse(lines, 'Learning has recorded nothing yet.'));
}

function switchTo(word: 'on' | 'off') {
  return agentAction(async (agent, id: string | undefined, flags: Flags) => {
    const { switchLearning, switchRule } = await loadLearning();
    const on = word === 'on';
    if (id === undefined) switchLearning(agent, on);
    else switchRule(agent, id, on);
    if (on && agent.config().model.adapter === 'demo') printNote(DEMO_CANNOT_LEARN);
    report(flags, { rule_id: id, on }, () => `${id ?? 'Learning'} is ${word}.`);
  });
}

export function register(program: Command): void {
  const rules = program
    .command('rules')
    .description('the rules that an agent has learned from its mistakes')
    .addHelpText(
      'after',
      examples(
        ['rules on wren', 'let the agent learn'],
        ['rules list wren', 'see each rule and its evidence'],
      ),
    );
  const command = (name: string, description: string): Command =>
    agentCommand(rules, name).description(description).option('--json', 'print JSON');

  command('list', 'each rule and its evidence')
    .option('--all', 'retired rules too')
    .action(agentAction(list));
  command('status', 'what learning has done and cost, or all about one rule')
    .argument('[rule-id]')
    .action(agentAction(status));
  command('validate', 'score finished work and give the verdicts that are due')
    .option('--repair', 'also run the repairs that wait, which calls the model')
    .action(agentAction(validate));
  command(
    'regress',
    'replay the eval set on a Practice Bench with the model (exit 1 if a case got worse)',
  )
    .option('--all', 'every case, not only the newest two wins and three failures')
    .option('--list', 'show the eval set, and replay nothing')
    .action(agentAction(regress));
  command('journal', 'what learning has noticed and decided')
    .option('--scores', 'the score history instead')
    .option('--limit <n>', 'how many of the newest', numberBetween(1, 10_000), 50)
    .action(agentAction(journal));
  for (const word of ['on', 'off'] as const)
    command(word, `switch learning ${word}, or one rule`)
      .argument('[rule-id]')
      .action(switchTo(word));
}
