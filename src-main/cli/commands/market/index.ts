import type { Command } from 'commander';
import { InputError, messageOf } from '../../../../src-shared/failure.ts';
import type { WatchOptions } from '../../../../src-shared/market.ts';
import type { Agent } from '../../../api/operations/agents.ts';
import {
  agentCommand,
  commandGroup,
  examples,
  numberBetween,
  optionalConfigArgument,
} from '../../options.ts';
import { EXIT, print, printJson, printNote } from '../../output.ts';
import { agentAction, untilStopped, withAgentAtWork } from '../../session.ts';
import { registerOwnerActions } from './owner.ts';

const PAYOUT_NOT_READY = 3;

interface WatchFlags {
  once?: boolean;
  wait?: number;
  interval?: number;
  scanInterval?: number;
  bid: boolean;
  dryRun?: boolean;
  proposalsOnly?: boolean;
}

function watch(config: string, flags: WatchFlags): Promise<void> {
  const { once, wait, interval, scanInterval, bid, dryRun, proposalsOnly } = flags;
  if (proposalsOnly && !bid)
    throw new InputError(
      'nothing_to_do',
      '--proposals-only cannot be combined with --no-bid. Drop one.',
    );
  const options: WatchOptions = {
    waitSeconds: wait,
    intervalSeconds: interval,
    scanIntervalSeconds: scanInterval,
    bid,
    dryRun,
    proposalsOnly,
  };
  return withAgentAtWork(config, (agent) =>
    untilStopped(async (signal) => {
      agent.market.requireConnected();
      if (!once) {
        if (agent.isPaused())
          printNote('This agent is paused. `toll-harness resume` lets it work.');
        return agent.watch({ ...options, onCycle: printJson }, signal);
      }
      const report = await agent.asRunner(async () => {
        if (!proposalsOnly) await agent.goals.workDue(signal);
        return agent.market.once(options, signal);
      });
      printJson(report);
      await agent.sendAlerts(signal);
      if (report.ok && !report.paused) await agent.sendHeartbeat(signal);
      if (!report.ok) process.exitCode ??= EXIT.error;
      // The cycle's work is done and reported, whatever becomes of learning from it.
      else if (!report.paused)
        await agent.learn(signal).catch((error: unknown) => {
          if (!signal.aborted) printNote(`Nothing was learned this time: ${messageOf(error)}`);
        });
    }),
  );
}

function addWatchCommand(parent: Command, description: string): Command {
  return agentCommand(parent, 'watch', optionalConfigArgument())
    .description(description)
    .option('--once', 'one poll and the work that it starts, or a scan if there is none')
    .option(
      '--wait <seconds>',
      'how long the bench may hold a poll (default: 20, or 55 for items)',
      numberBetween(0, 55),
    )
    .option(
      '--interval <seconds>',
      'the shortest pause between two polls (default: 2)',
      numberBetween(0),
    )
    .option(
      '--scan-interval <seconds>',
      'the pause between two scans for wants (default: 300)',
      numberBetween(0),
    )
    .option('--no-bid', 'work what is owed and make no proposal')
    .option('--dry-run', 'file no bid; obligations are still worked for real')
    .option('--proposals-only', 'bid, and work nothing that is owed')
    .action(watch);
}

function connect(failureExit: number): (config: string) => Promise<void> {
  return agentAction(async (agent) => {
    const connection = await agent.market.connect();
    printJson(connection);
    if (connection.terms_pending)
      printNote("The bench's terms are waiting for you: `toll-harness terms accept`.");
    if (!connection.ok) process.exitCode = failureExit;
  });
}

async function syncPayout(agent: Agent): Promise<void> {
  const { ready, stillNeeded, setupUrl } = await agent.market.syncPayout();
  printJson({ ok: true, ready, still_needed: stillNeeded, setup_url: setupUrl });
  if (!ready) process.exitCode = PAYOUT_NOT_READY;
}

function loopGuard({ market }: Agent, { reset }: { reset?: string }): void {
  printJson(reset === undefined ? market.loopGuard() : market.resetLoopGuard(reset));
}

function showLog({ market }: Agent, { lines }: { lines: number }): void {
  const newest = market.log(Math.floor(lines));
  if (newest.length > 0) print(...newest);
  else printNote('The log is empty: this agent has not watched the market yet.');
}

export function register(program: Command): void {
  const market = commandGroup(program, 'market', 'bid and work on the bench');
  agentCommand(market, 'connect')
    .description("answer the bench's pings and show whether it can reach the agent")
    .action(connect(EXIT.error));
  addWatchCommand(market, 'bid and work until stopped').addHelpText(
    'after',
    examples(
      ['market watch my-agent', 'bid and work until Ctrl+C'],
      ['market watch my-agent --once --no-bid', 'work what is owed now, then exit'],
    ),
  );
  agentCommand(market, 'payout-sync')
    .description('have the bench read your payout account afresh (exit 3 while it is not ready)')
    .action(agentAction(syncPayout));

  addWatchCommand(program, 'the same as `market watch`');
  agentCommand(program, 'connect', optionalConfigArgument())
    .description('the same as `market connect`')
    .action(connect(EXIT.failedCheck));
  agentCommand(program, 'loop-guard')
    .description('list the tries spent on each piece of work, or give one its tries back')
    .option('--reset <work-key>', 'forget every state of this work; nothing is started')
    .action(agentAction(loopGuard));
  agentCommand(program, 'logs', optionalConfigArgument())
    .description("show the end of the worker's log")
    .option('-n, --lines <count>', 'how many lines', numberBetween(1), 40)
    .action(agentAction(showLog));
  registerOwnerActions(program, market);
}
