// What stays with one deal, as its owner sees it.

export type SavedKind = 'knowledge' | 'memory';

/** A fact that a deal saved, and that no other deal has. */
export interface SavedByDeal {
  /** Changes with the value, so that the owner keeps only what they have read. */
  id: string;
  /** The want's words. Null for work that named no want. */
  deal: string | null;
  kind: SavedKind;
  key: string;
  value: string;
  /** True when keeping it would replace the owner's entry of the same key. */
  replaces: boolean;
}

export interface MailThread {
  id: string;
  subject: string | null;
  /** The want whose deal may read it. Null leaves it to goals. */
  want: string | null;
  tiedBy: 'owner' | 'act' | 'bench' | null;
}

/** The bench's mailbox, and the deals that a thread can be given to. */
export interface MailOverview {
  threads: MailThread[];
  deals: { want: string; title: string }[];
}

export const SHARED_MAILBOX =
  'The harness cannot tell which deal a thread of your own email module belongs to, so one customer could have the agent read another’s mail. Have the module choose by context.run.subject, or deny email.* under Tools.';
