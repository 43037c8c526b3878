import { z } from 'zod';
import {
  type FieldProblem,
  type SetupOutcome,
  setupAnswers,
  setupSecrets,
  type SetupState,
  type TokenOwner,
  type WizardDraft,
  wizardDraft,
} from '../onboarding.ts';
import { pastedSecret } from '../settings.ts';
import { agentId, command, identifier } from './command.ts';

export interface WizardPlace {
  draft: WizardDraft | null;
  /** True once the agent may exist, so that its answers can no longer change. */
  committed: boolean;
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
  'wizard.close': command({ discard: z.boolean().optional() }).returns(),
  /** Ends the step that is running. A registration that has left is awaited, for its token. */
  'wizard.stop': command({}).returns(),
  /** Takes up a listed agent's unfinished setup. */
  'wizard.reopen': command({ agentId }).returns(),
  /** Whether a key is stored already for the rail and server that these answers name. */
  'wizard.hasKey': command({ answers: setupAnswers }).returns<boolean>(),
  'wizard.goLive': command({ agentId }).returns(),
  'wizard.hasKeychain': command({}).returns<boolean>(),
};
