// Apart from timeline.ts, which the window loads and which would otherwise bring zod with it.
import { z } from 'zod';

export const timelineQuery = z.object({
  /** Whole words, all of which must occur. One that ends in `*`, or finds nothing whole, is a prefix. */
  text: z.string().max(500).optional(),
  kinds: z.array(z.string().max(100)).max(100).optional(),
  /** Only errors, refusals, blocks and findings. */
  problems: z.boolean().optional(),
  run: z.string().optional(),
  want: z.string().optional(),
  round: z.int().optional(),
  /** Journal sequences: page back with `before`, follow with `after`. */
  before: z.int().optional(),
  after: z.int().optional(),
  limit: z.int().min(1).max(500).optional(),
});

export type TimelineQuery = z.output<typeof timelineQuery>;
