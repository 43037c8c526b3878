import type { JsonObject } from './json.ts';

export type NoticeKind =
  | 'question'
  | 'approval'
  | 'review'
  | 'sign-in'
  | 'token'
  | 'terms'
  | 'payout'
  | 'deadline'
  | 'limit'
  | 'wait'
  | 'fallback'
  | 'parked'
  | 'bench'
  | 'line'
  | 'tool'
  | 'storage'
  | 'setup'
  | 'update'
  | 'learning';

/** Something for the owner's inbox. Its kind decides which action the inbox offers. */
export interface NewNotice {
  /** Raising a key that is already open updates it and tells nobody twice. */
  key: string;
  kind: NoticeKind;
  title: string;
  /** What happened and what to do, in plain sentences. May hold a stranger's text. */
  body: string;
  /** False for news that blocks nothing. */
  needsOwner: boolean;
  link?: string;
  /** ISO time. */
  deadline?: string;
  runId?: string;
  want?: string;
  round?: number;
  /** What its action needs, such as `workKey` for parked work or `approvalId`. */
  data?: JsonObject;
}

/** The one notice that is not stored: it shows for as long as the disk has no room. */
export const FULL_DISK_KEY = 'disk:full';

/** Open from a fallback model's first answer until the agent's first model answers again. */
export const FALLBACK_NOTICE = 'rail:fallback';

/** Open from the stop after "finish my deals" until the agent is resumed. */
export const FINISHED_NOTICE = 'finished';

/** The `data.action` of the notice that offers an older agent the new tools. */
export const NEW_TOOLS_ACTION = 'accept-new-tools';

/** Begins the key of the notice of a deal that ended without a delivery. */
export const FAILED_DEAL_PREFIX = 'failed:';

/** The `data.action` of a notice whose cause is fixed in the app's settings. */
export const APP_SETTINGS_ACTION = 'app-settings';

/** The `data.action` of the notice that leads back into the wizard. */
export const FINISH_SETUP_ACTION = 'finish-setup';

/** A run waits on such a notice, so hiding it would leave the run waiting for good. */
export function mustBeAnswered({ kind }: NewNotice): boolean {
  return kind === 'question' || kind === 'approval' || kind === 'review';
}

/** The way to settle a notice: the actions of a kind, or resuming the agent. */
export type Remedy = NoticeKind | 'resume';

/** A stuck deal's notice offers the actions of its cause. */
export function remedyOf({ kind, data }: NewNotice): Remedy {
  return kind === 'deadline' && data?.remedy ? (data.remedy as Remedy) : kind;
}

export interface Notice extends NewNotice {
  raisedAt: string;
}
