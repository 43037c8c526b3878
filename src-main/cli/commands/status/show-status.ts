import { existsSync } from 'node:fs';
import type { AgentEntry } from '../../../../src-shared/agent.ts';
import { InputError } from '../../../../src-shared/failure.ts';
import { formatGuess, plural } from '../../../../src-shared/format.ts';
import { NEW_TOOLS_ACTION, type NewNotice, remedyOf } from '../../../../src-shared/notice.ts';
import {
  type Agent,
  dealsInFlight,
  dismissNotice,
  listNotices,
  resolveConfigPath,
  reviewNewToolsOffer,
  stuckDeals,
} from '../../../api/operations/agents.ts';
import { defaultConfig } from '../../options.ts';
import { EXIT, oneLine, printableJson, printNote, report } from '../../output.ts';
import { withAgent, withHarness } from '../../session.ts';

export interface StatusFlags {
  all?: boolean;
  json?: boolean;
  dismiss?: string;
}

type Broken = Extract<AgentEntry, { ok: false }>;

interface View {
  json: object;
  lines: string[];
}

export function status(config: string | undefined, flags: StatusFlags): Promise<void> {
  const all = flags.all ?? (!config && !existsSync(resolveConfigPath(defaultConfig())));
  return forAgents(config, { ...flags, all }, (agent) => {
    const summary = agent.summary();
    const { name, sentence, runner, spentToday: spent } = summary;
    // The summary calls a stopped agent paused too, but `resume` lifts only a pause.
    const activity =
      summary.activity === 'paused' && !summary.paused ? 'stopped' : summary.activity;
    const stuck = stuckDeals(agent);
    const needed = listNotices(agent).filter(
      ({ needsOwner, key }) => needsOwner && !stuck.some(({ notice }) => notice.key === key),
    );
    const needsOwner = activity === 'needs-you';
    const heldUp = stuck.map(({ want, round, title, deadline, cause, reason, notice }) => {
      const commands = commandsFor(notice, agent.configPath);
      return { want, round, title, deadline, cause, reason, link: notice.link ?? null, commands };
    });
    if (needsOwner) process.exitCode = EXIT.failedCheck;
    const guess = formatGuess(spent, false);
    const unpriced =
      spent.unpricedCalls > 0 ? `, ${spent.unpricedCalls} of them with no known price` : '';
    return {
      json: {
        id: summary.id,
        name,
        config: summary.configPath,
        bench: summary.bench,
        mode: summary.mode,
        rail: summary.rail,
        model: summary.model,
        activity,
        sentence,
        running: runner !== 'none',
        paused: summary.paused,
        needs_owner: needsOwner,
        notices: summary.notices,
        stuck_deals: heldUp,
        spent_today: {
          usd: spent.usd,
          calls: spent.calls,
          unpriced_calls: spent.unpricedCalls,
          estimated: spent.estimated,
          guessed_usd: spent.guessedUsd ?? 0,
        },
      },
      lines: [
        oneLine(`${name} (${summary.bench}, ${activity}): ${sentence}`),
        `  Today: $${spent.usd.toFixed(2)}${spent.estimated ? ' (estimated)' : ''} on ${plural(spent.calls, 'model call')}${unpriced}${guess && `; ${guess}`}.`,
        ...heldUp.flatMap(({ title, deadline, reason, link, commands }) => [
          `  Held up: ${oneLine(title)}${deadline ? `, due ${oneLine(deadline)}` : ''}`,
          ...[reason, ...(link ? [link] : [])].map((line) => `    ${oneLine(line)}`),
          ...commands.map((command) => `  $ ${oneLine(command)}`),
        ]),
        ...needed.map(({ title }) => `  Needs you: ${oneLine(title)}`),
      ],
    };
  });
}

export function inbox(config: string | undefined, flags: StatusFlags): Promise<void> {
  return forAgents(config, flags, (agent) => {
    reviewNewToolsOffer(agent);
    if (flags.dismiss && !dismissNotice(agent, flags.dismiss) && !flags.all) {
      throw new InputError(
        'unknown_notice',
        `No notice has the key ${flags.dismiss}. \`inbox\` shows the keys.`,
      );
    }
    const { name } = agent.summary();
    const notices = listNotices(agent).map((notice) => ({
      key: notice.key,
      kind: notice.kind,
      title: notice.title,
      body: notice.body,
      needs_owner: notice.needsOwner,
      raised_at: notice.raisedAt,
      deadline: notice.deadline ?? null,
      link: notice.link ?? null,
      run_id: notice.runId ?? null,
      call:
        notice.kind === 'approval'
          ? { tool: notice.data?.tool, arguments: notice.data?.arguments }
          : null,
      commands: commandsFor(notice, agent.configPath),
    }));
    const lines = notices.flatMap((notice) => [
      oneLine(`${notice.needs_owner ? '!' : '-'} ${name}: ${notice.title} [${notice.key}]`),
      ...[
        ...notice.body.split('\n'),
        ...(notice.call ? printableJson(notice.call).split('\n') : []),
        ...(notice.link ? [oneLine(notice.link)] : []),
      ].map((line) => `    ${line}`),
      ...notice.commands.map((command) => `  $ ${oneLine(command)}`),
    ]);
    return {
      json: { name, config: agent.configPath, notices },
      lines: lines.length > 0 ? lines : [`${name}: nothing waits for you.`],
    };
  });
}

export function pause(config: string | undefined, flags: StatusFlags): Promise<void> {
  return forAgents(config, flags, (agent) => {
    agent.pause();
    const { name } = agent.summary();
    const atRisk = dealsInFlight(agent);
    return {
      json: { name, paused: true, deals_at_risk: atRisk },
      lines: [
        `${name} is paused.`,
        ...atRisk.map(
          ({ title, deadline }) =>
            `  At risk: ${oneLine(title)}${deadline ? `, due ${deadline}` : ''}`,
        ),
      ],
    };
  });
}

export function resume(config: string | undefined, flags: StatusFlags): Promise<void> {
  return forAgents(config, flags, (agent) => {
    const { name, runner, retired } = agent.summary();
    if (retired && !config)
      return { json: { name, paused: true, running: false }, lines: [`${name} was moved away.`] };
    agent.resume();
    const running = runner !== 'none';
    const next = running ? '' : ' Nothing runs it now: start the app or `market watch`.';
    return {
      json: { name, paused: false, running },
      lines: [`${name} is no longer paused.${next}`],
    };
  });
}

/** One agent's view, or under `--all` that of each. A broken folder is only that agent's problem. */
async function forAgents(
  config: string | undefined,
  flags: StatusFlags,
  viewOf: (agent: Agent) => View,
): Promise<void> {
  if (!flags.all) {
    const { json, lines } = await withAgent(config ?? defaultConfig(), viewOf);
    return report(flags, json, () => lines);
  }
  const views = await withHarness(async (harness) => {
    if (config) printNote('--all lists every agent, so the one that you named is not singled out.');
    const entries = await harness.entries();
    return Promise.all(
      entries.map(async (entry) =>
        entry.ok ? viewOf(await harness.agent(entry.id)) : brokenView(entry),
      ),
    );
  });
  report(flags, { agents: views.map(({ json }) => json) }, () =>
    views.length > 0
      ? views.flatMap(({ lines }) => lines)
      : 'No agent is set up here. Make one with `toll-harness init`.',
  );
}

function brokenView({ id, name, configPath, problem }: Broken): View {
  process.exitCode = EXIT.failedCheck;
  return {
    json: { id, name, config: configPath, needs_owner: true, problem },
    lines: [oneLine(`${name} cannot be opened: ${problem.message}`)],
  };
}

/** What the app's inbox offers as buttons. The bench writes some of these words, so all are quoted. */
function commandsFor(notice: NewNotice, configPath: string): string[] {
  const { kind, runId, data } = notice;
  const quote = (word: unknown): string =>
    /^[\w./:-]+$/.test(String(word)) ? String(word) : `'${String(word).replaceAll("'", `'\\''`)}'`;
  const run = (command: string, ...rest: unknown[]): string =>
    ['toll-harness', command, ...[configPath, ...rest].map(quote)].join(' ');
  switch (remedyOf(notice)) {
    case 'resume':
    case 'wait':
      return [run('resume')];
    case 'bench':
      return kind === 'deadline' && !notice.link ? [run('doctor'), run('resume')] : [];
    case 'question':
      return [run('human message', runId, 'YOUR ANSWER'), run('run', '--resume', runId)];
    case 'approval':
      return [run('approve', data?.approvalId), run('deny', data?.approvalId)];
    case 'review':
      if (kind !== 'review') return [run('inbox')];
      return [
        run('review show', data?.id),
        run('review send', data?.id),
        run('review return', data?.id, '--comment', 'WHAT TO CHANGE'),
        run('review drop', data?.id),
      ];
    case 'limit':
      return [run('caps', `--${String(data?.cap ?? 'day_usd').replaceAll('_', '-')}`, 'AMOUNT')];
    case 'line':
      return data?.line ? [run('market line', data.line)] : [];
    case 'setup':
      if (data?.action === NEW_TOOLS_ACTION) return [run('new-tools')];
      return kind === 'deadline' ? [run('doctor'), run('resume')] : [];
    case 'terms':
      return [run('terms accept')];
    case 'payout':
      return [run('market payout-sync')];
    case 'parked':
      return [data?.workKey ? run('loop-guard', '--reset', data.workKey) : run('loop-guard')];
    case 'token':
      return [`TOLL_HARNESS_AGENT_TOKEN=… ${run('init', '--resume', '--registered')}`];
    case 'sign-in':
    case 'tool':
    case 'storage':
      return [run('doctor'), run('resume')];
    default:
      return [];
  }
}
