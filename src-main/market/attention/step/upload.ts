import type { JsonObject } from '../../../../src-shared/json.ts';
import type { Write } from '../../../bench/outbox.ts';
import type { ToolContext } from '../../../runtime/capability.ts';
import { readRunFile } from '../../../runtime/run-files.ts';
import { text } from '../../../bench/wire.ts';
import type { MoveRules, Turn } from './move.ts';

/** What the model gives in place of the form's multipart body. */
export const UPLOAD_SCHEMA = {
  type: 'object',
  required: ['path', 'title'],
  properties: {
    path: { type: 'string', minLength: 1 },
    title: { type: 'string', minLength: 1, maxLength: 80 },
    filename: { type: 'string', description: "Default: the file's own" },
  },
};

/** Keeps a file of the run by its hash, so that a resend has the same bytes. */
export async function keepForUpload(
  { run, callId }: ToolContext,
  args: JsonObject,
): Promise<NonNullable<Write['upload']> & { size: number }> {
  const { path, bytes, kind } = await readRunFile(run.filesFolder(), String(args.path));
  const mediaType = kind.media_type;
  const step = text(args.step_ref);
  return {
    filename: text(args.filename) ?? path.replace(/^.*\//, ''),
    mediaType,
    size: bytes.length,
    sha256: await run.keepFile({ path, bytes, mediaType, callId }),
    fields: { title: String(args.title), ...(step && { step_ref: step }) },
  };
}

/** The bytes as they were when the call was first made, which are those that the owner reviews. */
export function keptUpload(
  body: JsonObject,
  { attempt, call }: Turn,
): ReturnType<typeof keepForUpload> {
  return attempt.dispatch.once(`${call.effectKey}:file`, () => keepForUpload(call, body));
}

export const uploadRules: MoveRules = {
  complete: (move, attempt) => ({ ...move, body: { ...move.body, step_ref: attempt.task.step } }),

  async send({ action, path, body }, turn) {
    const { attempt, call } = turn;
    const { size, ...upload } = await keptUpload(body, turn);
    const reply = await attempt.write(call, { action, path, upload });
    const { filename, sha256, mediaType } = upload;
    const file = {
      step_id: attempt.task.step,
      from: 'agent',
      filename,
      size,
      sha256,
      media_type: mediaType,
    } as const;
    if (reply.ok)
      attempt.context.deals.record(attempt.subject(call), 'deal.file', file, call.effectKey);
    return reply;
  },

  // An upload does not end the agent's turn: an outcome must follow.
  landed: () => undefined,
};
