import type { ImportPreview, ImportReport } from '../../../src-shared/onboarding.ts';
import type { Agent } from '../../host/agent.ts';
import type { Harness } from '../../host/harness.ts';
import { importFromPython } from '../../python-import/index.ts';
import { stopPythonService } from '../../service/index.ts';

export * from '../../python-import/import-secrets.ts';
export * from '../../python-import/index.ts';

interface ImportOptions {
  /** Called for a folder that names programs of its own. It throws unless the owner allows them. */
  requireTrust: () => void | Promise<void>;
  stopPython?: boolean;
  signal?: AbortSignal;
}

/** Lists a folder's agent and brings in its Python history. The agent is not started. */
export async function importAgent(
  harness: Harness,
  { configPath, programs }: ImportPreview,
  { requireTrust, stopPython, signal }: ImportOptions,
): Promise<ImportReport & { agent: Agent }> {
  if (programs.length > 0) await requireTrust();
  if (stopPython) await stopPythonService(harness.machine, configPath);
  const agent = await harness.add(configPath);
  return { ...(await importFromPython(agent, signal)), agent };
}
