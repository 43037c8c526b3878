import { z } from 'zod';
import {
  type FieldProblem,
  type ImportPreview,
  type SetupOutcome,
  setupAnswers,
  setupSecrets,
  type SetupState,
  type TokenOwner,
  type WizardDraft,
  wizardDraft,
} from '../onboarding.ts';
import { type BackupPreview, pastedSecret } from '../settings.ts';
import { agentId, command, identifier, jobId } from './command.ts';

export interface WizardPlace {
  draft: WizardDraft | null;
  /** True once the agent may exist, so that its answers can no longer change. */
  committed: boolean;
}

/** A file or folder that the owner chose, under an id that stands for its path. */
export interface Chosen {
  id: string;
  name: string;
}

export const wizardCommands = {
  'wizard.place': command({}).returns<WizardPlace>(),
  'wizard.save': command({ draft: wizardDraft }).returns(),
  'wizard.check': command({ answers: setupAnswers, hasKey: z.boolean() }).returns<FieldProblem[]>(),
  'wizard.lookUpToken': command({ token: pastedSecret }).returns<TokenOwner>(),
  'wizard.submit': command({ secrets: setupSecrets }).returns<SetupState>(),
  'wizard.confirm': command({ digest: identifier }).returns<SetupState>(),
  'wizard.giveToken': command({ token: pastedSecret }).returns<SetupState>(),
  /** The checks that are running now. */
  'wizard.checks': command({}).returns<SetupOutcome | null>(),
  /** Ends the wizard, done or not. An agent that may be registered stays in the list. */
  'wizard.close': command({}).returns(),
  'wizard.goLive': command({ agentId }).returns(),
  'wizard.hasKeychain': command({}).returns<boolean>(),

  'import.choose': command({}).returns<(ImportPreview & Chosen) | null>(),
  /** Returns the agent's id, and what could not be done on the way. */
  'import.run': command({
    id: identifier,
    allowPrograms: z.boolean(),
    stopPython: z.boolean(),
    moveSecrets: z.boolean(),
  }).returns<{ agentId: string; summary: string | null; problems: string[] }>(),
  'import.removed': command({}).returns<{ id: string; name: string; configPath: string }[]>(),
  'import.bringBack': command({ id: identifier }).returns<string>(),

  'restore.choose': command({}).returns<Chosen | null>(),
  'restore.preview': command({ id: identifier, passphrase: pastedSecret }).returns<BackupPreview>(),
  'restore.run': command({ id: identifier, passphrase: pastedSecret, jobId }).returns<string>(),
};
