import { type AgentConfig, benchKindOf } from '../../src-shared/config.ts';
import { InputError } from '../../src-shared/failure.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import { cleanPasted, type SetupState, type TokenOwner } from '../../src-shared/onboarding.ts';
import { readProtocol } from '../bench/identity.ts';
import type { SecretStore } from '../runtime/storage.ts';
import { dataDirectoryOf, loadAgentConfig } from '../config/load.ts';
import { saveAgentConfig } from '../config/save.ts';
import { readPythonSetup } from '../python-import/python-setup.ts';
import { TOKEN_REFUSED, checkToken, lookUpToken } from './given-token.ts';
import { proveSecretStore } from './prove-store.ts';
import { readSetupRecord, updateSetupRecord } from './record.ts';
import { benchAt, register, registrationBody, validateRegistration } from './registration.ts';
import { registrationKey } from './settings.ts';
import type { Machine } from '../core/machine.ts';
import { secretsOf } from '../core/secrets.ts';
import { sha256 } from '../runtime/event-hash.ts';

/** Where a setup stops for the owner. Undefined means that the agent has all the identity it needs. */
export type Stop = Extract<SetupState, { step: 'answers' | 'confirm' | 'token' }> | undefined;

/**
 * Takes a configured folder to a stored token. The next step is worked out from what is on disk
 * each time, so a crash anywhere resumes, and nothing registers once an identity may exist.
 */
export class Identity {
  readonly #machine: Machine;
  readonly #configPath: string;
  readonly #config: AgentConfig;
  readonly #dataDirectory: string;
  readonly #secrets: SecretStore;

  constructor(machine: Machine, configPath: string) {
    this.#machine = machine;
    this.#configPath = configPath;
    this.#config = loadAgentConfig(configPath);
    this.#dataDirectory = dataDirectoryOf(configPath, this.#config);
    this.#secrets = secretsOf(configPath, () => this.#config);
  }

  /** `approved` is the digest of the registration that the owner said yes to. */
  async advance(approved?: string, signal?: AbortSignal): Promise<Stop> {
    if (benchKindOf(this.#config) === 'standalone') return undefined;
    const token = await this.#secrets.get(this.#config.toll_bench.token_secret);
    if (token) return this.#adopt(token, signal);
    const record = readSetupRecord(this.#dataDirectory) ?? {};
    if (record.tokenGiven || this.#isKnownToBench()) return this.#tokenMissing();
    if (record.sent) return this.#register(record.sent, true);
    if (record.shown && approved === digestOf(record.shown)) {
      return this.#register(record.shown, false);
    }
    return this.#validate(record.connectCode, signal);
  }

  /** Stores a token in place of a lost or refused one, once the bench says it is this agent's. */
  async replaceToken(pasted: string, signal?: AbortSignal): Promise<string> {
    const { toll_bench: bench } = this.#config;
    if (benchKindOf(this.#config) === 'standalone') {
      throw new InputError('standalone', 'A standalone agent takes no token.');
    }
    const token = cleanPasted(pasted);
    if (!token) throw new InputError('token_missing', "Paste the agent's token.");
    const own = await this.#makerId(signal);
    const taker = { configPath: this.#configPath, signal };
    const owner = await checkToken(this.#machine, bench, token, taker);
    if (own && owner.makerId && owner.makerId !== own) {
      throw new InputError(
        'token_of_another_agent',
        `That token belongs to another agent (${owner.name ?? owner.makerId}). Set that one up in a folder of its own.`,
      );
    }
    await this.#secrets.set(bench.token_secret, token);
    if (!bench.connected) this.#connect(owner);
    return token;
  }

  async #adopt(token: string, signal?: AbortSignal): Promise<Stop> {
    if (this.#config.toll_bench.connected) return undefined;
    const owner = await this.#ownerOf(token, signal);
    if (!owner) return { step: 'token', configPath: this.#configPath, message: TOKEN_REFUSED };
    this.#connect(owner);
    return undefined;
  }

  async #validate(connectCode: string | undefined, signal?: AbortSignal): Promise<Stop> {
    const bench = await benchAt(this.#machine, this.#config.toll_bench);
    const protocol = await readProtocol(bench, signal);
    if (this.#config.model.adapter === 'demo' && !protocol.practice) {
      const message = 'The demo brain is a script and works only in practice. Choose a real model.';
      return { step: 'answers', problems: [{ field: 'rail', message }] };
    }
    const body = registrationBody(this.#config, protocol.rules_version_hash);
    const problems = await validateRegistration(bench, body, signal);
    if (problems.length > 0) return { step: 'answers', problems };
    const willSend = connectCode ? { ...body, connect_code: connectCode } : body;
    updateSetupRecord(this.#dataDirectory, { shown: willSend });
    saveAgentConfig(this.#configPath, { toll_bench: { status: 'VALIDATED' } });
    const configPath = this.#configPath;
    const benchUrl = bench.baseUrl;
    return { step: 'confirm', configPath, benchUrl, willSend, digest: digestOf(willSend) };
  }

  async #register(body: JsonObject, again: boolean): Promise<Stop> {
    const { agent, toll_bench: settings } = this.#config;
    const bench = await benchAt(this.#machine, settings);
    await proveSecretStore(this.#secrets);
    updateSetupRecord(this.#dataDirectory, { sent: body });
    const key = settings.idempotency_key ?? registrationKey(agent?.id ?? digestOf(body));
    const outcome = await register(bench, body, key);
    if (!outcome.ok) {
      // When a resend clashes with a name, that may be the first send's own doing.
      const clash = again && outcome.problems.some(({ field }) => field === 'name');
      if (clash) return this.#tokenMissing();
      updateSetupRecord(this.#dataDirectory, { sent: undefined, shown: undefined });
      return { step: 'answers', problems: outcome.problems };
    }
    const owner = { makerId: outcome.maker_id, registryNo: outcome.registry_no };
    if (!outcome.rest_token) {
      saveAgentConfig(this.#configPath, {
        toll_bench: { maker_id: owner.makerId, registry_no: owner.registryNo },
      });
      return this.#tokenMissing(owner.registryNo);
    }
    await this.#secrets.set(settings.token_secret, outcome.rest_token);
    this.#connect(owner);
    return undefined;
  }

  #connect({ makerId, registryNo }: TokenOwner): void {
    saveAgentConfig(this.#configPath, {
      toll_bench: { connected: true, maker_id: makerId, registry_no: registryNo },
    });
  }

  #ownerOf(token: string, signal?: AbortSignal): Promise<TokenOwner | undefined> {
    return lookUpToken(this.#machine, this.#config.toll_bench, token, signal);
  }

  /** Where no file names it, the bench says whose the stored token is. */
  async #makerId(signal?: AbortSignal): Promise<string | undefined> {
    const { maker_id: named, token_secret: name } = this.#config.toll_bench;
    const written = named ?? readPythonSetup(this.#dataDirectory).maker_id;
    const stored = written ? undefined : await this.#secrets.get(name);
    return stored ? (await this.#ownerOf(stored, signal))?.makerId : written;
  }

  #isKnownToBench(): boolean {
    const { connected, maker_id: makerId } = this.#config.toll_bench;
    return connected || Boolean(makerId ?? readPythonSetup(this.#dataDirectory).maker_id);
  }

  #tokenMissing(registryNo = this.#config.toll_bench.registry_no): Stop {
    const as = registryNo ? ` as ${registryNo}` : '';
    return {
      step: 'token',
      configPath: this.#configPath,
      message: `This agent is registered${as}, but its token is not stored here, and the bench gives one only once. Get a new token for it on the bench's site.`,
    };
  }
}

function digestOf(body: JsonObject): string {
  return sha256(JSON.stringify(body));
}
