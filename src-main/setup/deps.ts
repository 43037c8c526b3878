import type { AgentConfig } from '../../src-shared/config.ts';
import type { Bench } from '../bench/bench.ts';
import type { SecretStore } from '../runtime/storage.ts';

/** What setting up needs from the host. */
export interface SetupDeps {
  env: NodeJS.ProcessEnv;
  hasKeychain(): Promise<boolean>;
  openSecrets(configPath: string, config: AgentConfig): SecretStore;
  openBench(
    address: Pick<AgentConfig['toll_bench'], 'base_url' | 'practice'>,
    token?: string,
  ): Promise<Bench>;
}
