// Refusals that a run can mend by sending less. Servers give them no codes, so they go by their words.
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
const TOO_LONG =
  /(prompt|input) is too long|context.(length|window|size|limit)|too many (input )?tokens|request.too.large/i;

/** Only the server's own words count: a model's name may hold "vision". */
function saidIn({ message }: Failure, { model }: Rail): string {
  return (message.split('It said:').at(-1) ?? '').replaceAll(model, '');
}

/** Gives a vendor's rail the codes of `REFUSED`, and has it learn that its model takes no pictures. */
export function withMendableRefusals(rail: Rail): Rail {
  let takesPictures = true;

  function codeFor(failure: Failure, { messages }: ModelRequest): string | undefined {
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
    if (TOO_LONG.test(said)) return REFUSED.length;
    if (namesPictures) return REFUSED.pictures;
    const hasThinking = messages.some(({ thinking }) => thinking);
    return hasThinking && ABOUT_THINKING.test(said) ? REFUSED.thinking : undefined;
  }

  return {
    ...rail,
    get takesPictures() {
      return takesPictures;
    },
    async invoke(request, signal) {
      try {
        return await rail.invoke(request, signal);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        const code = codeFor(error, request);
        throw code ? new Failure('attempt', code, error.message, { cause: error }) : error;
      }
    },
  };
}
