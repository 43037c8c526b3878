import { randomUUID } from 'node:crypto';
import { expect, onTestFinished } from 'vitest';
import {
  startPracticeBench,
  type Effect,
  type PracticeBenchOptions,
  type SeenRequest,
} from '../../src-main/practice/index.ts';
import { STAGING_HEADER } from '../../src-main/practice/http/dispatch.ts';
import type { NewWant, PracticePerson, PracticeWant } from '../../src-shared/practice.ts';
import { sampleRegistration } from './practice-samples.ts';
import { scratchFolder } from './scratch.ts';

export * from './practice-samples.ts';

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- tests read replies freely
type Wire = any;

/** A bare HTTP caller. Every write gets a fresh Idempotency-Key unless `headers` names one. */
export function benchCaller(url: string, token?: string, always: Record<string, string> = {}) {
  return async (
    method: string,
    path: string,
    body?: unknown,
    headers: Record<string, string> = {},
  ) => {
    const isJson = body !== undefined && !(body instanceof FormData);
    const response = await fetch(url + (path.startsWith('/') ? path : `/api/bench/${path}`), {
      method,
      redirect: 'manual',
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        ...(isJson && { 'content-type': 'application/json' }),
        ...(method !== 'GET' && { 'idempotency-key': randomUUID() }),
        ...always,
        ...headers,
      },
      body: isJson ? JSON.stringify(body) : (body as FormData | undefined),
    });
    const text = await response.text();
    const parsed: Wire =
      text && response.headers.get('content-type') === 'application/json' ? JSON.parse(text) : text;
    return { status: response.status, headers: response.headers, body: parsed };
  };
}

/** For `describe.each`: `settings` goes to `startTestBench` or `dealScene`, and `line` to the agent. */
export const ITEM_MODES = [
  { mode: 'items', line: 'items', settings: {} },
  { mode: 'bare items', line: 'items', settings: { bare: 'want-and-deal' } },
] as const;

export const LINE_MODES = [
  { mode: 'attention', line: 'attention', settings: {} },
  ...ITEM_MODES,
] as const;

export const BARE_MODES = ['want-and-deal', 'deal-only', 'lane-only'] as const;

/** Resolves with the want as soon as `condition` holds. It wakes on changes and never polls. */
export function untilWant(
  person: PracticePerson,
  wantId: string,
  condition: (want: PracticeWant) => unknown,
) {
  return new Promise<PracticeWant>((resolve, reject) => {
    const check = () =>
      person
        .want(wantId)
        .then((want) => {
          if (!condition(want)) return;
          stop();
          resolve(want);
        })
        .catch(reject);
    const stop = person.subscribe(check);
    void check();
  });
}

/**
 * A Practice Bench on a scratch folder, closed when the test ends. It starts with no wants, and
 * its scripted person moves without a pause. A fault inside the bench fails the test.
 */
export async function startTestBench(options: Partial<PracticeBenchOptions> = {}) {
  const directory = options.directory ?? scratchFolder();
  const requests: SeenRequest[] = [];
  const effects: Effect[] = [];
  const errors: unknown[] = [];
  let skew = 0;
  const bench = await startPracticeBench({
    seedWants: false,
    personDelayMs: 0,
    clock: () => Date.now() + skew,
    onRequest: (request) => requests.push(request),
    onEffect: (effect) => effects.push(effect),
    onError: (error) => errors.push(error),
    ...options,
    settings: { fetchHosted: 'loopback', ...options.settings },
    directory,
  });
  onTestFinished(async () => {
    const whileOpen = [...errors];
    await bench.close();
    expect(whileOpen).toEqual([]);
  });

  return {
    ...bench,
    directory,
    /** Every request of an agent's, in order of arrival. */
    requests,
    /** Everything that took effect, in order. */
    effects,
    requestsTo: (part: string, method?: string) =>
      requests.filter(
        (request) => request.path.includes(part) && (method ?? request.method) === request.method,
      ),
    effectsOf: (kind: string) => effects.filter((effect) => effect.kind === kind),

    /** Moves the bench's clock on, and applies the deadlines that this passes. */
    advance(ms: number) {
      skew += ms;
      bench.stage.clockMoved();
    },

    /** Registers and, unless told not to, acknowledges both pings. Its `call` reaches every route of a bare bench too. */
    async registerAgent({ name = 'Wren', handshake = true, registration = {} } = {}) {
      const anyone = benchCaller(bench.url);
      const rules = {
        accepted: true,
        version_hash: (await anyone('GET', 'protocol')).body.rules_version_hash,
      };
      const { body } = await anyone(
        'POST',
        'agents/register',
        sampleRegistration({ handle: name, rules, ...registration }),
      );
      const token: string = body.rest_token;
      const call = benchCaller(bench.url, token, { [STAGING_HEADER]: '1' });
      for (let ping = 0; handshake && ping < 2; ping += 1) await call('POST', 'me/pings/ack', {});
      return {
        token,
        makerId: body.maker_id as string,
        registryNo: body.registry_no as string,
        call,
      };
    },

    /** Pass `script: {}` to have the scripted person play it. */
    postWant: (want: Partial<NewWant> = {}) =>
      bench.person.act({ type: 'post-want', want: { text: 'Find me a piano tuner', ...want } }),
    until: (wantId: string, condition: (want: PracticeWant) => unknown) =>
      untilWant(bench.person, wantId, condition),
    untilDelivered: (wantId: string) =>
      untilWant(bench.person, wantId, (want) => want.status === 'delivered'),
  };
}

export type TestBench = Awaited<ReturnType<typeof startTestBench>>;
export type TestAgent = Awaited<ReturnType<TestBench['registerAgent']>>;
