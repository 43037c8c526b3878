import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import type Database from 'better-sqlite3';
import type { PracticePerson } from '../../src-shared/practice.ts';
import { startChecker } from './exercises/checker.ts';
import { lockFolder, readAddress, urlOf, writeAddress } from './folder.ts';
import { createApp } from './http/app.ts';
import type { SeenRequest } from './http/dispatch.ts';
import { Faults } from './http/faults.ts';
import { gracefulClose } from './http/hang-up.ts';
import { seedWants } from './market/wants.ts';
import { localPerson } from './person/local-person.ts';
import { startScriptedPerson } from './person/scripted-person.ts';
import { defaultSettings, type PracticeSettings } from './settings.ts';
import { staging, type Staging } from './staging.ts';
import { openDatabase } from './state/database.ts';
import { Market } from './state/market.ts';
import type { Effect } from './state/model.ts';
import { saveWant } from './state/save-want.ts';
import { newSecret } from './values.ts';

export interface PracticeBenchOptions {
  directory: string;
  /** Absent: the same port as last time if it is free, else any. */
  port?: number;
  /** Post the shipped wants, once. On unless false. */
  seedWants?: boolean;
  /** Milliseconds since the epoch. */
  clock?: () => number;
  /** The scripted person's pause before each move, where a want's script names none. */
  personDelayMs?: number;
  settings?: Partial<PracticeSettings>;
  /** Called as an agent's request arrives; its reply is filled in later. */
  onRequest?: (request: SeenRequest) => void;
  onEffect?: (effect: Effect) => void;
  /** A fault in the bench itself. The caller gets a 500. */
  onError?: (error: unknown) => void;
}

export interface PracticeBench {
  url: string;
  person: PracticePerson;
  faults: Faults;
  stage: Staging;
  close(): Promise<void>;
}

/** Longer than any client keeps an idle connection, so that the bench never closes one under a request. */
const KEEP_ALIVE_MS = 120_000;

async function listen(
  server: Server,
  asked: number | undefined,
  last: number | undefined,
): Promise<number> {
  const port = asked ?? last ?? 0;
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
    return (server.address() as AddressInfo).port;
  } catch (error) {
    if (asked === undefined && port !== 0) return listen(server, 0, undefined);
    throw new Error(
      `The Practice Bench cannot listen on port ${port}: it is in use or not allowed. Choose another port.`,
      { cause: error },
    );
  }
}

async function serve(
  options: PracticeBenchOptions,
  database: Database.Database,
  release: () => void,
): Promise<PracticeBench> {
  const { directory, clock = Date.now, onRequest, onEffect, onError = () => {} } = options;
  const market = new Market({
    database,
    clock,
    saveWant,
    settings: { ...defaultSettings, ...options.settings },
  });
  if (options.seedWants !== false) market.transact(() => seedWants(market));
  if (onEffect) market.onCommit(({ effects }) => effects.forEach((effect) => onEffect(effect)));

  const last = readAddress(directory);
  const secret = last?.secret ?? newSecret();
  const person = localPerson(market);
  const faults = new Faults();
  const app = createApp({ market, person, secret, faults, onRequest, onError });
  // The bench shares a process with the app, whose own Request and Response must stay as they are.
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS },
    (request, response) => void listener(request, response),
  );
  const closeServer = gracefulClose(server);
  const port = await listen(server, options.port, last?.port);
  market.url = urlOf(port);
  try {
    writeAddress(directory, { port, secret });
  } catch (error) {
    server.close();
    throw error;
  }
  const stopScript = startScriptedPerson(market, options.personDelayMs ?? 1200, onError);
  const stopChecker = startChecker(market, onError);

  async function stop(): Promise<void> {
    stopScript();
    await Promise.all([stopChecker(), closeServer()]);
    release();
  }

  let stopping: Promise<void> | undefined;
  return {
    url: market.url,
    person,
    faults,
    stage: staging(market),
    close: () => (stopping ??= stop()),
  };
}

/** Serves a folder on loopback. Throws `AlreadyServing` if another bench has that folder. */
export async function startPracticeBench(options: PracticeBenchOptions): Promise<PracticeBench> {
  const unlock = lockFolder(options.directory);
  let database: Database.Database | undefined;
  const release = (): void => {
    database?.close();
    unlock();
  };
  try {
    database = openDatabase(join(options.directory, 'practice.sqlite3'));
    return await serve(options, database, release);
  } catch (error) {
    release();
    throw error;
  }
}
