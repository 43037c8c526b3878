import {
  type AlertService,
  type AlertSettings,
  SERVICE_FORMS,
} from '../../../../src-shared/alerts.ts';
import { InputError, messageOf } from '../../../../src-shared/failure.ts';
import {
  addChannel,
  alertSettings,
  changeAlerts,
  heartbeatHost,
  removeChannel,
  setHeartbeat,
  testChannel,
} from '../../../api/operations/alerts.ts';
import { EXIT, type JsonFlag, print, report } from '../../output.ts';
import { readSecret } from '../../prompts.ts';
import { agentAction, withHarness } from '../../session.ts';

export interface SetFlags extends JsonFlag {
  words?: 'on' | 'off';
  dailySummary?: 'on' | 'off';
}

const NONE = 'Alerts go nowhere. Add a place with `toll-harness alerts add`.';

function show(flags: JsonFlag, { channels, withWords, dailySummary }: AlertSettings): void {
  report(flags, { channels, words: withWords, daily_summary: dailySummary }, () => [
    ...channels.map(({ id, host, problem }) => `${id}  ${host}  ${problem ?? ''}`.trim()),
    ...(channels.length === 0 ? [NONE] : []),
    `Customers' words are ${withWords ? 'on' : 'off'}. The daily summary is ${dailySummary ? 'on' : 'off'}.`,
  ]);
}

export async function add(service: AlertService): Promise<void> {
  const address = await readSecret(`Paste its address, like ${SERVICE_FORMS[service].example}`);
  const { id, host } = await withHarness(({ machine }) => addChannel(machine, service, address));
  print(`A test was sent to ${host}, and alerts now go there (${id}).`);
}

export function list(flags: JsonFlag): Promise<void> {
  return withHarness(({ machine }) => show(flags, alertSettings(machine)));
}

export function set(flags: SetFlags): Promise<void> {
  const [withWords, dailySummary] = [flags.words, flags.dailySummary].map(
    (state) => state && state === 'on',
  );
  return withHarness(({ machine }) =>
    show(flags, changeAlerts(machine, { withWords, dailySummary })),
  );
}

export function test(): Promise<void> {
  return withHarness(async ({ machine }) => {
    const { channels } = alertSettings(machine);
    if (channels.length === 0) throw new InputError('no_channel', NONE);
    for (const { id } of channels) {
      const problem = await testChannel(machine, id).then(() => undefined, messageOf);
      print(`${id}: ${problem ?? 'sent'}`);
      if (problem) process.exitCode = EXIT.failedCheck;
    }
  });
}

export async function remove(id: string): Promise<void> {
  await withHarness(({ machine }) => removeChannel(machine, id));
  print(`Alerts no longer go to ${id}.`);
}

export const heartbeat = agentAction(async (agent, { off }: { off?: boolean }) => {
  await setHeartbeat(agent, off ? null : await readSecret("Paste the monitor's address"));
  print(
    off
      ? 'The heartbeat is off.'
      : `It calls ${heartbeatHost(agent)} about once a minute while it is in touch with the bench.`,
  );
});
