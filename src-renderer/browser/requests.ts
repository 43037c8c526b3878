import { InputError, type Problem } from '../../src-shared/failure.ts';
import { object, parseJson } from '../../src-shared/json.ts';

/** A command may have been carried out though its answer was lost, so it is never sent again. */
export const unreachable = (): InputError =>
  new InputError(
    'unreachable',
    'The server did not answer. Check what happened before you try again.',
  );

/** A request to the dashboard's server. A refusal is thrown with the server's own words. */
export async function request(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(path, init).catch(() => undefined);
  if (response?.ok) return response;
  if (response?.status === 401) location.reload();
  const text = (await response?.text().catch(() => '')) ?? '';
  const { code, message } = object(parseJson(text)) as Partial<Problem>;
  if (code && message) throw new InputError(code, message);
  if (response?.status !== 413) throw unreachable();
  const fix =
    'Your reverse proxy refused a file of this size. In nginx, raise client_max_body_size.';
  throw new InputError('too_large', fix);
}
