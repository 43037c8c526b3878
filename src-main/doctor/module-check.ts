import { codeOf } from '../../src-shared/failure.ts';
import type { AgentCore } from '../core/agent-core.ts';

/** Loads each module that the settings name, and throws the config error of one that does not fit. */
export async function requireModulesFit(agent: AgentCore): Promise<void> {
  const { model, providers, toll_bench: bench } = agent.config();
  if (model.adapter === 'module') await agent.rail();
  if (providers.email === 'module') {
    const { loadEmailModule } = await import('../capabilities/email-module.ts');
    await loadEmailModule(agent.directory, providers.email_module);
  }
  if (bench.module) await loadBenchModule(agent);
}

/** A call that is already cancelled loads the provider, and waits for no bench. */
async function loadBenchModule(agent: AgentCore): Promise<void> {
  const [{ openBench }, { readProtocol }] = await Promise.all([
    import('../market/account/market-bench.ts'),
    import('../bench/identity.ts'),
  ]);
  await readProtocol(openBench(agent), AbortSignal.abort()).catch((error: unknown) => {
    if (codeOf(error) === 'bench_module') throw error;
  });
}
