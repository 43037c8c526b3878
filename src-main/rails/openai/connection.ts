import OpenAI from 'openai';
import { CallFailure } from '../../../src-shared/call-endings.ts';
import type { Failure } from '../../../src-shared/failure.ts';
import { object } from '../../../src-shared/json.ts';
import { callVendor } from '../api/deadline.ts';
import { sortRefusal, unreachable, unusableReply } from '../api/failures.ts';
import { optionalKey, requiredKey } from '../api/key.ts';
import { checkedAddress, clientOptions } from '../api/transport.ts';
import type { RailContext } from '../rail-context.ts';

const DEFAULT_ADDRESS = 'https://api.openai.com/v1';

/** All that a web server says of a path that it does not have. */
const NO_SUCH_PATH = /^404 (\{"detail":")?(file )?not found\W*$/i;

export interface Connection {
  address: string;
  /** `OpenAI`, or the host of a compatible server. */
  vendor: string;
  compatible: boolean;
  call<Result>(
    signal: AbortSignal | undefined,
    use: (client: OpenAI, signal: AbortSignal) => Promise<Result>,
  ): Promise<Result>;
}

/** A model server that lacks the model says so, in JSON. */
function wrongAddress(
  address: string,
  { message, error }: { message: string; error: unknown },
): CallFailure | undefined {
  const { origin, pathname } = new URL(address);
  const shown = origin + pathname.replace(/\/+$/, '');
  const lacksVersion = !/\/v\d/.test(pathname);
  const isNoSuchPath = error === undefined || NO_SUCH_PATH.test(message);
  if (!isNoSuchPath && (!lacksVersion || /model/i.test(message))) return undefined;
  const advice = lacksVersion
    ? `The address lacks /v1. In the model settings, change it to ${shown}/v1.`
    : 'Check the address in the model settings.';
  return new CallFailure('needs-owner', 'wrong_address', `No model answers at ${shown}. ${advice}`);
}

export function connect(context: RailContext): Connection {
  const { settings, env, clock } = context;
  const address = settings.base_url ?? (env.OPENAI_BASE_URL || DEFAULT_ADDRESS);
  const host = URL.parse(address)?.host || address;
  const compatible = !/(^|\.)api\.openai\.com$/.test(host);
  const vendor = compatible ? host : 'OpenAI';

  return {
    address,
    vendor,
    compatible,
    async call(signal, use) {
      const key = await (compatible ? optionalKey : requiredKey)(context, 'openai');
      const client = new OpenAI({
        ...clientOptions(context),
        baseURL: checkedAddress(address),
        // The SDK insists on a key, which a server on the owner's own computer has no use for.
        apiKey: key ?? 'none',
        ...(compatible && { organization: null, project: null }),
      });
      const sort = (error: unknown): Failure => {
        if (error instanceof SyntaxError) return unusableReply(vendor);
        if (!(error instanceof OpenAI.APIError) || !error.status) return unreachable(vendor, error);
        const { status, code, type, headers, message } = error;
        const misaddressed = compatible && status === 404 && wrongAddress(address, error);
        if (misaddressed) return misaddressed;
        const fields = object(error.error);
        return sortRefusal(
          { status, code: typeof code === 'string' ? code : type, headers, message, fields },
          { vendor, model: settings.model_id ?? 'its models', now: clock.now(), key },
        );
      };
      return callVendor(context, { vendor, signal, sort }, (limit) => use(client, limit));
    },
  };
}

/** True when the server refused the request as written, and so did not charge for it. */
export function isBadRequest(error: unknown, words: RegExp): boolean {
  return (
    error instanceof OpenAI.APIError &&
    (error.status === 400 || error.status === 422) &&
    words.test(JSON.stringify([error.message, error.param]))
  );
}
