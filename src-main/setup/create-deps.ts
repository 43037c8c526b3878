import { createHttpBench } from '../bench/http-bench.ts';
import type { SetupDeps } from './deps.ts';
import { hasKeychain } from '../store/secrets/index.ts';
import type { Machine } from '../core/machine.ts';
import { secretsOf } from '../core/secrets.ts';

export function createSetupDeps({ env, clock, practice }: Machine): SetupDeps {
  return {
    env,
    hasKeychain,
    openSecrets: (configPath, config) => secretsOf(configPath, () => config),
    async openBench(address, token) {
      const baseUrl = address.practice ? await practice.url() : address.base_url;
      return createHttpBench({ baseUrl, clock, token: () => Promise.resolve(token) });
    },
  };
}
