import { z } from 'zod';
import type { DealGroup, DealSummary, DealView } from '../deal-view.ts';
import type { LoopGuardReport, LoopGuardReset, PayoutReadiness } from '../market.ts';
import type { SpendTotal } from '../model.ts';
import type { DealCommands } from '../timeline.ts';
import { agentId, command, dealKey, identifier } from './command.ts';

export interface DealList {
  /** Open deals first, then the most recently changed. */
  deals: DealSummary[];
  more: boolean;
  counts: Record<DealGroup, number>;
  earnedCents: number;
  payout: PayoutReadiness | null;
}

export interface DealPage extends DealView {
  cost: SpendTotal;
  /** True while it is open and the bench does not list it. */
  isUnconfirmed: boolean;
  /** What the owner has written to the deal or its runs. */
  notes: { text: string; time: string; isRead: boolean }[];
}

export interface PreviewText {
  text: string;
  cutOff: boolean;
}

export interface PreviewSheet {
  name: string;
  /** Its first rows and columns. */
  rows: string[][];
  totalRows: number;
  totalColumns: number;
}

/** HTML and SVG come as a picture and as `source` text, so the window never runs a file. */
export type FilePreview =
  | {
      kind: 'image';
      mediaType: string;
      bytes: Uint8Array<ArrayBuffer>;
      page: number;
      pages: number;
      source?: PreviewText;
    }
  | { kind: 'tables'; sheets: PreviewSheet[]; totalSheets: number }
  | ({ kind: 'text'; problem?: string } & PreviewText)
  | { kind: 'none'; kept: boolean; problem?: string };

export const previewPage = z.int().min(1).optional();

const sha256 = z.string().regex(/^[0-9a-f]{64}$/, 'This machine keeps no copy of that file.');

export const dealCommands = {
  'deals.list': command({
    agentId,
    groups: z.array(z.enum(['open', 'ended', 'no-deal'])),
    limit: z.int().min(1).max(100_000),
  }).returns<DealList>(),
  'deals.get': command({ agentId, ...dealKey }).returns<DealPage | null>(),
  'deals.commands': command({ agentId, ...dealKey }).returns<DealCommands>(),
  'deals.withdraw': command({
    agentId,
    proposal: identifier,
    reason: z.string().trim().min(1, 'Give the person a reason.').max(2000),
  }).returns(),
  'deals.note': command({ agentId, deal: identifier, text: z.string().max(20_000) }).returns(),
  'deals.close': command({ agentId, deal: identifier }).returns(),
  'files.preview': command({
    agentId,
    sha256,
    name: z.string().default(''),
    page: previewPage,
    /** The event that names the file. */
    seq: z.int().optional(),
  }).returns<FilePreview>(),
  /** False if the owner cancels. */
  'files.save': command({ agentId, sha256, filename: z.string() }).returns<boolean>(),
  'loopGuard.report': command({ agentId }).returns<LoopGuardReport>(),
  'loopGuard.reset': command({ agentId, workKey: z.string().min(1) }).returns<LoopGuardReset>(),
};
