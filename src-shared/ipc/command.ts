import { z } from 'zod';

/** One thing that the window may ask for. Its arguments are parsed on arrival. */
export interface Command<Args extends z.ZodType = z.ZodType, Result = unknown> {
  args: Args;
  /** Never set: it only carries the type of the reply. */
  result?: Result;
}

/** `command({ agentId }).returns<Notice[]>()`. An argument that is not listed is refused. */
export function command<Shape extends z.ZodRawShape>(
  shape: Shape,
): { returns<Result = void>(): Command<z.ZodObject<Shape, z.core.$strict>, Result> } {
  return { returns: () => ({ args: z.strictObject(shape) }) };
}

export type ResultOfCommand<C> = C extends Command<z.ZodType, infer Result> ? Result : never;

export const identifier = z.string().min(1).max(512);
export const agentId = identifier;
/** Names a long command, so that the window can follow its progress and cancel it. */
export const jobId = identifier;
/** A want and its round name one deal. */
export const dealKey = { want: identifier, round: z.int().nonnegative().nullable() };
