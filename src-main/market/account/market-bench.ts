import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { AgentConfig } from '../../../src-shared/config.ts';
import { Failure, messageOf } from '../../../src-shared/failure.ts';
import type { Bench } from '../../bench/bench.ts';
import { createHttpBench } from '../../bench/http-bench.ts';
import { heedRetryAfter } from '../../bench/patient-bench.ts';
import type { AgentCore } from '../../core/agent-core.ts';
import { refuseIfRetired } from '../../core/retirement.ts';

/** What the default export of `toll_bench.module` is called with. It returns a `Bench`. */
export interface BenchModuleContext {
  config: AgentConfig;
  /** The ordinary client, for a provider that only wraps it. */
  http: Bench;
  token(): Promise<string | undefined>;
}

async function loadProvider(file: string, context: BenchModuleContext): Promise<Bench> {
  try {
    const module = (await import(pathToFileURL(file).href)) as {
      default?: (context: BenchModuleContext) => Partial<Bench> | Promise<Partial<Bench>>;
    };
    if (typeof module.default !== 'function')
      throw new Error('its default export is not a function');
    const provider = await module.default(context);
    if (typeof provider.request !== 'function' || typeof provider.download !== 'function')
      throw new Error('what it returns lacks request or download');
    return provider as Bench;
  } catch (cause) {
    const message = `toll_bench.module ${file} cannot be used: ${messageOf(cause)}.`;
    throw new Failure('needs-owner', 'bench_module', message, { cause });
  }
}

/** The agent's bench. It follows the saved settings, and starts the Practice Bench if it is that one. */
export function openBench(core: AgentCore): Bench {
  let current: { config: AgentConfig; baseUrl: string; provider: Bench } | undefined;
  const token = (): Promise<string | undefined> =>
    core.secrets.get(core.config().toll_bench.token_secret);

  async function provider(): Promise<Bench> {
    refuseIfRetired(core.store.state);
    const config = core.config();
    const { practice, base_url, maker_id, module } = config.toll_bench;
    const baseUrl = practice ? await core.machine.practice.url() : base_url;
    if (current?.config !== config || current.baseUrl !== baseUrl) {
      const { clock, machine } = core;
      const makerId = (): string | undefined => maker_id;
      const http = createHttpBench({ baseUrl, token, makerId, clock, env: machine.env });
      const chosen = module
        ? await loadProvider(resolve(core.directory, module), { config, http, token })
        : http;
      current = { config, baseUrl, provider: chosen };
    }
    return current.provider;
  }

  const bench: Bench = {
    get baseUrl() {
      return current?.provider.baseUrl ?? core.config().toll_bench.base_url;
    },
    // Replies are kept in several tables, and one may quote the token or another secret.
    request: async (request) =>
      core.store.redactor.scrub(await (await provider()).request(request)),
    download: async (path, options) => (await provider()).download(path, options),
  };
  return heedRetryAfter(bench, core.store, core.clock);
}
