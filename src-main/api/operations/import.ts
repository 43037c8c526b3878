import type { RemovedCopy } from '../../../src-shared/ipc/import.ts';
import type { ImportPreview, ImportReport } from '../../../src-shared/onboarding.ts';
import { dataDirectoryOf, loadAgentConfig } from '../../config/load.ts';
import type { Agent } from '../../host/agent.ts';
import type { Harness } from '../../host/harness.ts';
import { importFromPython } from '../../python-import/index.ts';
import { sha256 } from '../../runtime/event-hash.ts';
import { stopPythonService } from '../../service/index.ts';
import { readSetupRecord } from '../../setup/index.ts';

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

function restoredFrom(configPath: string): string | null {
  try {
    const dataDirectory = dataDirectoryOf(configPath, loadAgentConfig(configPath));
    return readSetupRecord(dataDirectory)?.restoredFrom ?? null;
  } catch {
    // Bringing it back says what is wrong with the folder.
    return null;
  }
}

export function removedCopies({ registry }: Harness): RemovedCopy[] {
  return registry.archived().map((agent) => ({
    ...agent,
    copy: sha256(agent.configPath).slice(0, 16),
    restoredFrom: restoredFrom(agent.configPath),
  }));
}
