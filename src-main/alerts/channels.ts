import { randomUUID } from 'node:crypto';
import { type AlertChannel, type AlertService, SERVICE_FORMS } from '../../src-shared/alerts.ts';
import { InputError } from '../../src-shared/failure.ts';
import { dashboardUrl } from '../core/dashboard-url.ts';
import { machineSecrets } from '../core/machine-secrets.ts';
import type { Machine } from '../core/machine.ts';
import { callAddress, parseAddress } from './address.ts';
import { CALLS, type Message, messageOf } from './message.ts';
import { alertSettings, changeAlerts, noteProblem } from './settings.ts';

const secretOf = (id: string): string => `alert_address.${id}`;

function testMessage(machine: Machine): Message {
  const text = 'Alerts from your agents will arrive here.';
  const link = dashboardUrl(machine);
  return messageOf([
    { kind: 'test', title: 'A test from Toll Harness', text, link, urgent: false },
  ]);
}

function addressFor(service: AlertService, typed: string): URL {
  const { title, example } = SERVICE_FORMS[service];
  const url = parseAddress(typed, example);
  const isWhole =
    service === 'telegram'
      ? url.pathname.endsWith('/sendMessage') && url.searchParams.get('chat_id')
      : service === 'webhook' || url.pathname.length > 1;
  if (isWhole) return url;
  throw new InputError(
    'bad_address',
    `Part of it is missing. For ${title} it looks like ${example}`,
  );
}

function requireChannel(machine: Machine, id: string): AlertChannel {
  const channel = alertSettings(machine).channels.find((each) => each.id === id);
  if (channel) return channel;
  throw new InputError('unknown_channel', `No alerts go to ${id}. \`alerts list\` shows the ids.`);
}

export async function sendTo(
  machine: Machine,
  { id, service }: AlertChannel,
  message: Message,
  stop?: AbortSignal,
): Promise<void> {
  const address = await machineSecrets(machine).get(secretOf(id));
  if (!address)
    throw new InputError('no_address', 'Its address is gone. Remove it and add it again.');
  await callAddress(machine, CALLS[service](addressFor(service, address), message), stop);
  noteProblem(machine, id, undefined);
}

/** Keeps only an address that has taken a test. */
export async function addChannel(
  machine: Machine,
  service: AlertService,
  typed: string,
): Promise<AlertChannel> {
  const url = addressFor(service, typed);
  const secrets = machineSecrets(machine);
  await callAddress(machine, CALLS[service](url, testMessage(machine)));
  for (const known of alertSettings(machine).channels)
    if (known.service === service && (await secrets.get(secretOf(known.id))) === url.href)
      return known;
  const channel = { id: `${service}-${randomUUID().slice(0, 6)}`, service, host: url.host };
  await secrets.set(secretOf(channel.id), url.href);
  changeAlerts(machine, { channels: [...alertSettings(machine).channels, channel] });
  return channel;
}

export async function testChannel(machine: Machine, id: string): Promise<void> {
  await sendTo(machine, requireChannel(machine, id), testMessage(machine));
}

export async function removeChannel(machine: Machine, id: string): Promise<void> {
  requireChannel(machine, id);
  const channels = alertSettings(machine).channels.filter((each) => each.id !== id);
  changeAlerts(machine, { channels });
  await machineSecrets(machine).delete(secretOf(id));
}
