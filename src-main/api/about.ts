import { existsSync } from 'node:fs';
import { InputError } from '../../src-shared/failure.ts';
import type { AppSettings } from '../../src-shared/ipc/app.ts';
import { VERSION } from '../../src-shared/product.ts';
import type { Harness } from '../host/harness.ts';
import { harnessLogPath } from '../system/log.ts';

/** What App settings shows in a window and in a browser alike. */
export function sharedAppSettings(harness: Harness): AppSettings {
  return {
    version: VERSION,
    home: harness.machine.home,
    dayCapUsd: harness.allAgentsCap() ?? null,
  };
}

export function existingLog({ machine }: Harness): string {
  const file = harnessLogPath(machine.home);
  if (existsSync(file)) return file;
  throw new InputError('no-log', 'Nothing has been logged yet.');
}
