// Refusals that a run can mend by sending less. Servers give them no codes, so they go by their words.
import { CallFailure, callFailureIn, endingOf } from '../../src-shared/call-endings.ts';
import { Failure } from '../../src-shared/failure.ts';
import type { ModelRequest } from '../../src-shared/model.ts';
import { type Rail, REFUSED } from '../runtime/rail.ts';
import { picturesIn } from './pictures.ts';

const ABOUT_PICTURES = /\b(images?|image_url|input_image|vision|multi-?modal)\b/i;
const ABOUT_SOME_PICTURES =
  /too (many|large|big)|at most|up to \d|exceed|dimension|format|could not process/i;
const UNSUPPORTED = /support|unknown variant|not (an? )?(multi-?modal|vision)|not enabled/i;
const TEXT_ONLY = /content\W* must be a string/i;
const ABOUT_THINKING = /thinking|reasoning|encrypted.content|signature/i;

/** Only the server's own words count: a model's name may hold "vision". */
function saidIn({ message }: Failure, { model }: Rail): string {
  return (message.split('It said:').at(-1) ?? '').replaceAll(model, '');
}

/** Names what a vendor refused, and has its rail learn the window and whether pictures are taken. */
export function withMendableRefusals(rail: Rail): Rail {
  let takesPictures = true;
  let learnedWindow: number | undefined;

  function codeFor(failure: Failure, { messages }: ModelRequest): string | undefined {
    if (['refused', 'too-long'].includes(endingOf(failure))) return undefined;
    const said = saidIn(failure, rail);
    const hasPictures = picturesIn(messages).length > 0;
    const namesPictures = hasPictures && ABOUT_PICTURES.test(said);
    const takesNone = namesPictures
      ? UNSUPPORTED.test(said) && !ABOUT_SOME_PICTURES.test(said)
      : hasPictures && TEXT_ONLY.test(said);
    // Some servers say this with a 404 or a 500, so it counts whatever its kind.
    if (takesNone) {
      takesPictures = false;
      return REFUSED.pictures;
    }
    if (failure.kind !== 'attempt') return undefined;
    if (namesPictures) return REFUSED.pictures;
    const hasThinking = messages.some(({ thinking }) => thinking);
    return hasThinking && ABOUT_THINKING.test(said) ? REFUSED.thinking : undefined;
  }

  return {
    ...rail,
    get takesPictures() {
      return takesPictures;
    },
    contextWindow: () => learnedWindow ?? rail.contextWindow?.(),
    async invoke(request, signal) {
      try {
        const reply = await rail.invoke(request, signal);
        // The owner has given the server a larger window since.
        if ((reply.promptTokens ?? reply.usage.input_tokens) > (learnedWindow ?? Infinity))
          learnedWindow = undefined;
        return reply;
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        learnedWindow = callFailureIn(error)?.window ?? learnedWindow;
        const code = codeFor(error, request);
        throw code ? new CallFailure('malformed', code, error.message, { cause: error }) : error;
      }
    },
  };
}
