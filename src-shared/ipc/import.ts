import { z } from 'zod';
import type { ImportPreview } from '../onboarding.ts';
import { type BackupPreview, pastedSecret } from '../settings.ts';
import { command, identifier, jobId } from './command.ts';

/** A file or folder that the owner chose, under an id that stands for its path. */
export interface Chosen {
  id: string;
  name: string;
}

export interface RemovedCopy {
  id: string;
  /** Tells this folder from others of the same agent. */
  copy: string;
  name: string;
  configPath: string;
  /** ISO times. */
  removedAt: string;
  restoredFrom: string | null;
}

export const importCommands = {
  'import.choose': command({}).returns<(ImportPreview & Chosen) | null>(),
  /** Returns the agent's id, and what could not be done on the way. */
  'import.run': command({
    id: identifier,
    allowPrograms: z.boolean(),
    stopPython: z.boolean(),
    moveSecrets: z.boolean(),
  }).returns<{ agentId: string; summary: string | null; problems: string[] }>(),
  'import.removed': command({}).returns<RemovedCopy[]>(),
  /** Without `copy`, the one that was removed last. */
  'import.bringBack': command({ id: identifier, copy: identifier.optional() }).returns<string>(),

  'restore.choose': command({}).returns<Chosen | null>(),
  'restore.preview': command({ id: identifier, passphrase: pastedSecret }).returns<BackupPreview>(),
  'restore.run': command({ id: identifier, passphrase: pastedSecret, jobId }).returns<string>(),
};
