import { z } from 'zod';
import { BRAND_MAX_LENGTH } from '../brands.ts';
import type { ModelList, RailDetection, RailTest } from '../rails.ts';
import { type FallbackView, pastedSecret, railChoice } from '../settings.ts';
import { agentId, command, jobId } from './command.ts';

/** With an agent, its saved key and its folder are used. */
const rail = { agentId: agentId.optional(), choice: railChoice, key: pastedSecret.optional() };

/** Counts from 0 in `model.fallbacks`. The list's length stands for a new one. */
const place = z.int().nonnegative();
/** With `fallback`, the choice is about that fallback and not the agent's first model. */
const tried = { ...rail, fallback: place.optional() };

export const railCommands = {
  'rail.detectAll': command({}).returns<RailDetection[]>(),
  'rail.detect': command(tried).returns<RailDetection>(),
  'rail.models': command(tried).returns<ModelList>(),
  'rail.test': command({ ...tried, jobId }).returns<RailTest>(),
  'rail.install': command({ ...tried, jobId }).returns(),
  /** Reports the vendor's sign-in page as the label of its progress. */
  'rail.signIn': command({ ...tried, jobId }).returns(),
  'rail.save': command({ ...rail, agentId }).returns(),
  /** `brand` is the agent's own. */
  'rail.fallbacks': command({ agentId }).returns<{
    brand: string | null;
    models: FallbackView[];
  }>(),
  'rail.saveFallback': command({
    ...rail,
    agentId,
    place,
    brand: z.string().max(BRAND_MAX_LENGTH).optional(),
  }).returns(),
  /** Those whose places are left out are removed. */
  'rail.orderFallbacks': command({ agentId, places: z.array(place).max(100) }).returns(),
};
