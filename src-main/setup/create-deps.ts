import { createHttpBench } from '../bench/http-bench.ts';
import type { SetupWorld } from './deps.ts';
import { hasKeychain } from '../store/secrets/index.ts';
import type { Machine } from '../core/machine.ts';
import { secretsOf } from '../core/secrets.ts';

export function createSetupWorld({ env, clock, practice }: Machine): SetupWorld {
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
