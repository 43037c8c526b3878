// Credentials, client settings and errors, for every AWS call.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, Failure, messageOf } from '../../../src-shared/failure.ts';
import { isObject } from '../../../src-shared/json.ts';
import type { RailStatus } from '../../runtime/rail.ts';
import { callVendor } from '../api/deadline.ts';
import { sortRefusal, unreachable, unusableReply } from '../api/failures.ts';
import { clientOptions } from '../api/transport.ts';
import type { RailContext } from '../rail-context.ts';
import { type RequestHandler, requestHandlerOver } from './request-handler.ts';

export const VENDOR = 'AWS Bedrock';

const HOW_TO_SIGN_IN =
  'Enter a Bedrock API key in the model settings, or set up an AWS profile (aws configure, or aws sso login) and choose it there.';
const BAD_CREDENTIALS =
  /UnrecognizedClient|InvalidSignature|InvalidClientTokenId|SignatureDoesNotMatch|ExpiredToken|API Key (is valid|format)|token has expired/i;

export interface AwsSettings {
  region: string;
  profile?: string;
  endpoint?: string;
  maxAttempts: 1;
  requestHandler: RequestHandler;
  /** For the clients that renew a single sign-on. */
  clientConfig: { requestHandler: RequestHandler };
  token?: { token: string };
  authSchemePreference?: string[];
}

function sortAwsError(context: RailContext, error: unknown, key: string | undefined): Failure {
  const name = error instanceof Error ? error.name : '';
  const message = messageOf(error);
  if (/(Credentials|Token)ProviderError/.test(name)) {
    const advice = `AWS found no usable credentials. ${HOW_TO_SIGN_IN} It said: ${message}`;
    return new Failure('needs-owner', 'key_missing', advice);
  }
  const metadata = isObject(error) && isObject(error.$metadata) ? error.$metadata : {};
  const status = Number(metadata.httpStatusCode);
  if (!status || codeOf(error)?.startsWith('E')) return unreachable(VENDOR, error);
  if (status < 300) return unusableReply(VENDOR);
  if (BAD_CREDENTIALS.test(`${name} ${message}`)) {
    const advice = `AWS did not accept the credentials, which may have expired. ${HOW_TO_SIGN_IN}`;
    return new Failure('needs-owner', 'key_rejected', advice);
  }
  const { model_id: model = 'its models', region } = context.settings;
  return sortRefusal(
    // 424 is a fault inside the model.
    { status: status === 424 ? 500 : status, code: name, message },
    { vendor: VENDOR, model: `${model} in ${region}`, now: context.clock.now(), key },
  );
}

/** A client lasts for one call, so that renewed credentials work at once. */
export async function callAws<Client extends { destroy(): void }, Result>(
  context: RailContext,
  ClientClass: new (settings: AwsSettings) => Client,
  signal: AbortSignal | undefined,
  use: (client: Client, options: { abortSignal: AbortSignal }) => Promise<Result>,
): Promise<Result> {
  const { region, profile, base_url: endpoint, api_key_secret: named } = context.settings;
  const key = named && (await context.secret(named))?.trim();
  const requestHandler = requestHandlerOver(clientOptions(context).fetch);
  const client = new ClientClass({
    region,
    profile,
    endpoint,
    maxAttempts: 1,
    requestHandler,
    clientConfig: { requestHandler },
    ...(key && { token: { token: key }, authSchemePreference: ['httpBearerAuth'] }),
  });
  const sort = (error: unknown): Failure => sortAwsError(context, error, key);
  try {
    return await callVendor(context, { vendor: VENDOR, signal, sort }, (abortSignal) =>
      use(client, { abortSignal }),
    );
  } finally {
    client.destroy();
  }
}

/** The names of this machine's profiles. */
export async function awsProfiles(env: NodeJS.ProcessEnv): Promise<string[]> {
  const folder = join(env.HOME ?? env.USERPROFILE ?? '', '.aws');
  const files = [
    env.AWS_CONFIG_FILE ?? join(folder, 'config'),
    env.AWS_SHARED_CREDENTIALS_FILE ?? join(folder, 'credentials'),
  ];
  const texts = await Promise.all(files.map((file) => readFile(file, 'utf8').catch(() => '')));
  const sections = texts
    .join('\n')
    .matchAll(/^\s*\[\s*(?:profile\s+)?["']?([^\s\]"']+)["']?\s*\]/gm);
  return [...new Set([...sections].flatMap(([, name]) => name ?? []))];
}

/** Looks only at this machine: AWS's own search for credentials would go out to the network. */
export async function awsStatus({ settings, env, secret }: RailContext): Promise<RailStatus> {
  const using = (what: string): RailStatus => ({
    installed: true,
    signedIn: null,
    detail: `Using ${what} in ${settings.region}. A test shows if it works.`,
  });
  if (settings.api_key_secret && (await secret(settings.api_key_secret)))
    return using('the key that you entered');
  if (env.AWS_BEARER_TOKEN_BEDROCK) return using('the key in AWS_BEARER_TOKEN_BEDROCK');
  const profile = settings.profile ?? env.AWS_PROFILE;
  if (!profile && env.AWS_ACCESS_KEY_ID) return using('the key in AWS_ACCESS_KEY_ID');
  const profiles = await awsProfiles(env);
  if (profiles.includes(profile ?? 'default'))
    return using(`the AWS profile "${profile ?? 'default'}"`);
  const lacking = profile
    ? `There is no AWS profile "${profile}".`
    : 'No AWS credentials were found.';
  const advice = profiles.length > 0 ? `Choose a profile: ${profiles.join(', ')}.` : HOW_TO_SIGN_IN;
  return { installed: true, signedIn: false, detail: `${lacking} ${advice}` };
}
