// Half of an emoji, left by a cut or written by a model, makes a vendor refuse the whole request.
import type { ModelRequest } from '../../src-shared/model.ts';
import type { Rail } from '../runtime/rail.ts';

// `JSON.stringify` escapes a surrogate only when it stands alone.
const LONE_SURROGATE = /\\ud[89a-f]/;
const ESCAPE = /\\(?:(ud[89a-f]\w\w)|.)/g;

function wellFormed(request: ModelRequest): ModelRequest {
  const json = JSON.stringify(request);
  if (!LONE_SURROGATE.test(json)) return request;
  const mended = json.replace(ESCAPE, (escape, lone) => (lone ? '\ufffd' : escape));
  return JSON.parse(mended) as ModelRequest;
}

export function withWellFormedText(rail: Rail): Rail {
  const search = rail.search?.bind(rail);
  const generateImage = rail.generateImage?.bind(rail);
  return {
    ...rail,
    invoke: (request, signal) => rail.invoke(wellFormed(request), signal),
    ...(search && {
      search: (query, limit, signal) => search(query.toWellFormed(), limit, signal),
    }),
    ...(generateImage && {
      generateImage: (prompt, signal) => generateImage(prompt.toWellFormed(), signal),
    }),
  };
}
