import type { AlertChannel, AlertSettings } from '../../src-shared/alerts.ts';
import { Failure, messageOf as whyFailed } from '../../src-shared/failure.ts';
import { routeLink } from '../../src-shared/ipc/route-link.ts';
import { APP_SETTINGS_ACTION } from '../../src-shared/notice.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { dashboardUrl } from '../core/dashboard-url.ts';
import type { Machine } from '../core/machine.ts';
import { backOffMs, systemClock } from '../system/clock.ts';
import { logged } from '../system/log.ts';
import { remainingMs, type Wait, waitFor } from '../system/wait.ts';
import { sendTo } from './channels.ts';
import { messageOf } from './message.ts';
import { owedTo } from './owed.ts';
import { alertSettings, noteProblem } from './settings.ts';

const LOOK_MS = 1000;
/** One cause often raises several notices, in several agents. */
const GATHER_MS = 3000;
const GAP_MS = 60_000;
const FIRST_RETRY_MS = 10_000;
const LONGEST_RETRY_MS = 300_000;
const NOTICE_PREFIX = 'alerts:';

interface Pace {
  /** Set from the first sight of an alert until it is sent. */
  gathering?: Wait;
  rest?: Wait;
  failures: number;
  sending?: Promise<void>;
}

/** Sends the alerts of all the agents that this process runs, so that a storm is one message. */
export class AlertSender {
  readonly agents = new Set<AgentCore>();
  readonly #machine: Machine;
  readonly #gatherMs: number;
  readonly #paces = new Map<string, Pace>();

  constructor(machine: Machine, gatherMs = GATHER_MS) {
    this.#machine = machine;
    this.#gatherMs = gatherMs;
  }

  /** Sends what is due. A channel that hangs holds up no other, and is not called twice at once. */
  async look(stop?: AbortSignal): Promise<void> {
    const settings = alertSettings(this.#machine);
    const turns = settings.channels.map((channel) => {
      const pace = this.#paces.get(channel.id) ?? { failures: 0 };
      this.#paces.set(channel.id, pace);
      return (pace.sending ??= this.#serve(channel, pace, settings, stop).finally(
        () => (pace.sending = undefined),
      ));
    });
    for (const agent of this.agents) tellOfProblems(agent, settings);
    await Promise.all(turns);
  }

  async #serve(
    channel: AlertChannel,
    pace: Pace,
    settings: AlertSettings,
    stop: AbortSignal | undefined,
  ): Promise<void> {
    const { clock } = this.#machine;
    if (remainingMs(pace.rest, clock.now()) > 0) return;
    const owed = [...this.agents].map((agent) => ({
      agent,
      ...owedTo(channel.id, agent, settings),
    }));
    const alerts = owed.flatMap((each) => each.alerts);
    if (alerts.length > 0) {
      pace.gathering ??= waitFor(this.#gatherMs, clock.now());
      if (remainingMs(pace.gathering, clock.now()) > 0) return;
      const url = dashboardUrl(this.#machine);
      const overview = url && routeLink(url, { screen: 'agents' });
      try {
        await sendTo(this.#machine, channel, messageOf(alerts, overview), stop);
      } catch (error) {
        if (!stop?.aborted) this.#noteFailure(channel, pace, error);
        return;
      }
      Object.assign(pace, { failures: 0, rest: waitFor(GAP_MS, clock.now()) });
    }
    pace.gathering = undefined;
    for (const { agent, markTold } of owed) if (this.agents.has(agent)) markTold();
  }

  #noteFailure({ id }: AlertChannel, pace: Pace, error: unknown): void {
    const now = this.#machine.clock.now();
    pace.failures += 1;
    const named = error instanceof Failure && error.retryAt ? error.retryAt - now : 0;
    const backOff = backOffMs(pace.failures, FIRST_RETRY_MS, LONGEST_RETRY_MS);
    pace.rest = waitFor(Math.max(named, backOff), now);
    noteProblem(this.#machine, id, whyFailed(error));
  }
}

/** It does not need the owner, or it would be one more alert that cannot be sent. */
function tellOfProblems({ store }: AgentCore, { channels }: AlertSettings): void {
  const failing = channels.filter(({ problem }) => problem);
  const keys = failing.map(({ id, problem }) => {
    const key = NOTICE_PREFIX + id;
    const [title, body] = ['Alerts are not getting through', `${problem} It keeps trying.`];
    const data = { action: APP_SETTINGS_ACTION };
    store.inbox.raise({ key, kind: 'setup', title, body, needsOwner: false, data });
    return key;
  });
  store.inbox.clearAll(NOTICE_PREFIX, keys);
}

const senders = new WeakMap<Machine, AlertSender>();

/** One try, at once, for an agent whose duties do not run. Says whether every channel took it. */
export async function sendAlertsNow(agent: AgentCore, signal?: AbortSignal): Promise<boolean> {
  const sender = new AlertSender(agent.machine, 0);
  sender.agents.add(agent);
  await sender.look(signal);
  return alertSettings(agent.machine).channels.every(({ problem }) => !problem);
}

/** Runs beside the worker for as long as there is a channel. It never throws. */
export async function keepAlerting(agent: AgentCore, signal: AbortSignal): Promise<void> {
  const { machine } = agent;
  const sender = senders.get(machine) ?? new AlertSender(machine);
  senders.set(machine, sender);
  sender.agents.add(agent);
  let looking: Promise<void> | undefined;
  while (!signal.aborted && alertSettings(machine).channels.length > 0) {
    // The agent that has run longest looks for all.
    const [first] = sender.agents;
    if (first === agent) looking = sender.look(signal).catch(logged('Sending alerts'));
    await systemClock.sleep(LOOK_MS, signal).catch(() => undefined);
  }
  await looking;
  sender.agents.delete(agent);
  if (!signal.aborted) tellOfProblems(agent, alertSettings(machine));
}
