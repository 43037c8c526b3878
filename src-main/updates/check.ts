import semver from 'semver';
import { messageOf } from '../../src-shared/failure.ts';
import { networkCause } from '../../src-shared/network-cause.ts';
import type { NewNotice } from '../../src-shared/notice.ts';
import { RELEASE_FEED, VERSION } from '../../src-shared/product.ts';
import type { Bench } from '../bench/bench.ts';
import { readProtocol } from '../bench/identity.ts';
import { timeLimit } from '../system/abort.ts';
import type { Inbox, State } from '../runtime/storage.ts';
import { readLatestVersion } from './release-feed.ts';

const TIME_LIMIT_MS = 5000;
const MOST_NOTICES = 2;
const PROTOCOL = 'updates.protocol';
const ANNOUNCED_VERSION = 'updates.announced_version';
const SERVICE_MENTIONED = 'updates.service_mentioned';

const VERSION_FIELDS = {
  protocol_version: 'protocol',
  contract_version: 'contract',
  rules_version_hash: 'rules',
} as const;
export type BenchVersions = Partial<Record<keyof typeof VERSION_FIELDS, string>>;

export interface UpdateReport {
  enabled: boolean;
  installed_version: string;
  latest_version: string | null;
  update_available: boolean;
  /** What each check found, or why it did not run. */
  release: string;
  bench: string;
  /** What is news this time: at most two lines. */
  notices: string[];
}

export interface UpdateSubject {
  env: NodeJS.ProcessEnv;
  state: State;
  inbox?: Inbox;
  /** Absent for an agent that has no bench to watch. */
  openBench?(): Promise<Bench>;
  /** The versions that the Python harness last saw. */
  inheritedVersions?: BenchVersions;
  /** The command that installs a service, when nothing runs the agent in the background. */
  serviceCommand?: string;
  signal?: AbortSignal;
}

interface Finding {
  summary: string;
  news?: Pick<NewNotice, 'key' | 'title' | 'body'>;
}

/** Reports, and never installs. A source that cannot be read is a finding, not a failure. */
export async function checkForUpdates(subject: UpdateSubject): Promise<UpdateReport> {
  const { signal, lift } = timeLimit(TIME_LIMIT_MS, subject.signal);
  const [release, bench] = await Promise.all([
    checkRelease(subject, signal),
    checkBench(subject, signal),
  ]).finally(lift);
  const news = [release.news, bench.news].filter((item) => item !== undefined);
  if (news.length < MOST_NOTICES) news.push(...checkService(subject));
  for (const item of news) subject.inbox?.raise({ ...item, kind: 'update', needsOwner: false });
  return {
    enabled: true,
    installed_version: VERSION,
    latest_version: release.latest ?? null,
    update_available: release.latest !== undefined && semver.gt(release.latest, VERSION),
    release: release.summary,
    bench: bench.summary,
    notices: news.map(({ body }) => body),
  };
}

async function checkRelease(
  { env, state, inbox }: UpdateSubject,
  signal: AbortSignal,
): Promise<Finding & { latest?: string }> {
  const feed = env.TOLL_HARNESS_UPDATE_URL?.trim() || RELEASE_FEED;
  if (!feed) {
    return {
      summary:
        'The version check is off: this build names no release feed, and TOLL_HARNESS_UPDATE_URL is not set.',
    };
  }
  let latest: string;
  try {
    latest = await readLatestVersion(feed, env, signal);
  } catch (error) {
    return { summary: `The release feed could not be read: ${networkCause(error)}.` };
  }
  const key = `update.release.${latest}`;
  if (!semver.gt(latest, VERSION)) {
    inbox?.clearAll('update.release.');
    return { latest, summary: `Toll Harness ${VERSION} is up to date.` };
  }
  const summary = `Toll Harness ${latest} is out, and this is ${VERSION}. Install it the way you installed this one.`;
  if (state.get(ANNOUNCED_VERSION) === latest) return { latest, summary };
  state.set(ANNOUNCED_VERSION, latest);
  inbox?.clearAll('update.release.', [key]);
  return { latest, summary, news: { key, title: 'A newer version is out', body: summary } };
}

async function checkBench(subject: UpdateSubject, signal: AbortSignal): Promise<Finding> {
  if (!subject.openBench) return { summary: 'There is no bench to check.' };
  let now: BenchVersions;
  try {
    now = await readProtocol(await subject.openBench(), signal);
  } catch (error) {
    return { summary: `The bench could not be checked. ${messageOf(error)}` };
  }
  const known = { ...(subject.state.get<BenchVersions>(PROTOCOL) ?? subject.inheritedVersions) };
  const changes: string[] = [];
  for (const field of Object.keys(VERSION_FIELDS) as (keyof BenchVersions)[]) {
    const [before, after] = [known[field], now[field]];
    if (before && after && before !== after) {
      changes.push(`${VERSION_FIELDS[field]} ${before} to ${after}`);
    }
    known[field] = after ?? before;
  }
  subject.state.set(PROTOCOL, known);
  if (changes.length === 0) return { summary: "The bench's protocol and rules are as before." };
  const summary = `The bench changed its ${changes.join(', ')}. The agent follows what it publishes.`;
  const key = `update.bench.${Object.values(known).join('.')}`;
  return { summary, news: { key, title: 'The bench has changed', body: summary } };
}

function checkService({ state, serviceCommand }: UpdateSubject): NonNullable<Finding['news']>[] {
  if (!serviceCommand || state.get(SERVICE_MENTIONED)) return [];
  state.set(SERVICE_MENTIONED, true);
  const body = `Nothing runs this agent in the background, so it misses work. Keep the app open, or run: ${serviceCommand}`;
  return [{ key: 'update.service', title: 'Nothing keeps this agent running', body }];
}
