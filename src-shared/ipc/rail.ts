import type { ModelList, RailDetection, RailTest } from '../rails.ts';
import { pastedSecret, railChoice } from '../settings.ts';
import { agentId, command, jobId } from './command.ts';

/** With an agent, its saved key and its folder are used. */
const rail = { agentId: agentId.optional(), choice: railChoice, key: pastedSecret.optional() };

export const railCommands = {
  'rail.detectAll': command({}).returns<RailDetection[]>(),
  'rail.detect': command(rail).returns<RailDetection>(),
  'rail.models': command(rail).returns<ModelList>(),
  'rail.test': command({ ...rail, jobId }).returns<RailTest>(),
  'rail.install': command({ ...rail, jobId }).returns(),
  /** Reports the vendor's sign-in page as the label of its progress. */
  'rail.signIn': command({ ...rail, jobId }).returns(),
  'rail.save': command({ ...rail, agentId }).returns(),
};
