// Tries a model with one prompt the size of a deal's step, which holds a tool and a picture.
import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { callFailureIn, endingOf } from '../../src-shared/call-endings.ts';
import { codeOf } from '../../src-shared/failure.ts';
import type { Picture } from '../../src-shared/model.ts';
import { type ModelFindings, STEP_TOKENS } from '../../src-shared/rails.ts';
import { sha256 } from '../runtime/event-hash.ts';
import { type ModelReply, type Rail, REFUSED } from '../runtime/rail.ts';
import { GREETING_CHECK, stepCheck } from './prompts/checks.ts';
import { discard } from '../system/discard.ts';

const ORANGE_SQUARE = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAEAAAABACAYAAACqaXHeAAAABHNCSVQICAgIfAhkiAAAAAFzUkdCAK7OHOkAAACWSURBVHic7dBBEQAgDMAwQDnOh4w8aBT0uueuWR87OkBrgA7QGqADtAboAK0BOkBrgA7QGqADtAboAK0BOkBrgA7QGqADtAboAK0BOkBrgA7QGqADtAboAK0BOkBrgA7QGqADtAboAK0BOkBrgA7QGqADtAboAK0BOkBrgA7QGqADtAboAK0BOkBrgA7QGqADtAboAO0BdBUC/tzl2aYAAAAASUVORK5CYII=',
  'base64',
);

const REFUSES_TOOLS = /(not support|unsupported).{0,30}tool|tool.{0,40}(support|requires)/i;

export interface StepCheck {
  reply: ModelReply;
  found: ModelFindings;
}

async function withPicture<Result>(use: (picture: Picture) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'toll-check-'));
  const file = join(folder, 'square.png');
  try {
    await writeFile(file, ORANGE_SQUARE);
    const size = { width: 64, height: 64 };
    return await use({ sha256: sha256(ORANGE_SQUARE), media_type: 'image/png', ...size, file });
  } finally {
    await discard(folder);
  }
}

/**
 * Each word of the prompt is at least one token. So a compatible server that counts fewer has cut the prompt,
 * as Ollama does without an error, and its count is its window.
 */
function windowShownBy({ usage, promptTokens = usage.input_tokens }: ModelReply): number | null {
  return promptTokens > 0 && promptTokens < STEP_TOKENS ? promptTokens : null;
}

/** Throws what the rail throws, unless the refusal is itself a finding. */
export async function checkStep(rail: Rail, signal: AbortSignal): Promise<StepCheck> {
  const ask = (picture?: Picture): Promise<ModelReply> => rail.invoke(stepCheck(picture), signal);
  try {
    const reply = await withPicture(ask).catch((error: unknown) => {
      if (codeOf(error) === REFUSED.pictures) return ask();
      throw error;
    });
    const window = rail.name === 'openai' ? windowShownBy(reply) : null;
    // What a model makes of a prompt that was cut says nothing of what it can do.
    if (window) return { reply, found: { holdsStep: false, window, tools: null, pictures: null } };
    const found = {
      holdsStep: true,
      window: null,
      tools: reply.toolCalls.length > 0,
      pictures: /orange/i.test(JSON.stringify([reply.text, reply.toolCalls])),
    };
    return { reply, found };
  } catch (error) {
    const failure = callFailureIn(error);
    const isTooLong = failure !== undefined && endingOf(failure) === 'too-long';
    if (!isTooLong && !(failure?.kind !== 'outage' && REFUSES_TOOLS.test(failure?.message ?? '')))
      throw error;
    const found = {
      holdsStep: !isTooLong,
      window: failure?.window ?? null,
      tools: isTooLong ? null : false,
      pictures: null,
    };
    return { reply: await rail.invoke(GREETING_CHECK, signal), found };
  }
}
