import { CallFailure } from '../../../src-shared/call-endings.ts';
import { parseJson } from '../../../src-shared/json.ts';

/** Several times the largest real reply, which is a generated picture. */
const LARGEST_REPLY_MEGABYTES = 32;

const OPENS_AS_JSON = /^\s*([{[]|$)/;

function cutOff(cause?: unknown): CallFailure {
  const message = "The model's reply was cut off on its way. Check the connection if this lasts.";
  return new CallFailure('lost', 'reply_cut_off', message, { cause });
}

function tooLarge(): CallFailure {
  const message = `The model's server sent more than ${LARGEST_REPLY_MEGABYTES} MB as one reply, and was cut off. If you set its address, check it.`;
  return new CallFailure('lost', 'reply_too_large', message);
}

/** Reads a body to its end before an SDK sees it, since they read without limit. */
export async function wholeReply(response: Response): Promise<Response> {
  const { body, ok, status, statusText, headers } = response;
  if (!body) return response;
  const chunks: Uint8Array[] = [];
  let room = LARGEST_REPLY_MEGABYTES * 1024 * 1024;
  try {
    for await (const chunk of body as AsyncIterable<Uint8Array>) {
      room -= chunk.length;
      if (room < 0) break;
      chunks.push(chunk);
    }
  } catch (error) {
    // The status of a refusal says enough without the rest.
    if (ok) throw cutOff(error);
  }
  if (ok && room < 0) throw tooLarge();
  const text = Buffer.concat(chunks).toString();
  // A gateway that loses the model half-way may still end its own reply in good order.
  if (ok && OPENS_AS_JSON.test(text) && parseJson(text) === undefined) throw cutOff();
  return new Response(Buffer.from(text), { status, statusText, headers: [...headers] });
}
