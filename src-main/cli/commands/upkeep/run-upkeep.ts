import { existsSync } from 'node:fs';
import { messageOf } from '../../../../src-shared/failure.ts';
import type { DoctorCheck } from '../../../../src-shared/onboarding.ts';
import {
  type Agent,
  checkUpdates,
  keepUntoldNews,
  resolveConfigPath,
  setRecordAside,
  type UpdateReport,
} from '../../../api/operations/agents.ts';
import { requireModulesFit } from '../../../api/operations/module-check.ts';
import { defaultConfig } from '../../options.ts';
import { EXIT, oneLine, print, printNote, report, wantsJson } from '../../output.ts';
import { untilStopped, withHarness } from '../../session.ts';
import { logged } from '../../../system/log.ts';

export interface DoctorFlags {
  region?: string;
  profile?: string;
  json?: boolean;
}

export interface UpdateFlags {
  config?: string;
  /** Finishes the check of a command that has ended. */
  unattended?: boolean;
  json?: boolean;
}

const MARKS: Record<DoctorCheck['status'], string> = { ok: '✓', warning: '!', failed: '✗' };

export async function doctor(config: string | undefined, flags: DoctorFlags): Promise<void> {
  const { examineAgent, examineMachine } = await import('../../../api/operations/doctor.ts');
  const { json, ...model } = flags;
  const path = config ?? configHere();
  const result = await withHarness((harness) =>
    untilStopped(async (signal) => {
      const { machine } = harness;
      const agent = path ? await harness.open(path) : undefined;
      if (agent) await requireModulesFit(agent);
      const [findings, updates] = await Promise.all([
        agent ? examineAgent(agent, { model, signal }) : examineMachine(machine, { model, signal }),
        checkUpdates(machine, agent, { signal }).catch(logged('Checking for updates')),
      ]);
      if (updates?.notices.length) printNote(...updates.notices.map(oneLine));
      return findings;
    }),
  );
  report(wantsJson({ json }), result, () =>
    result.checks.flatMap(({ name, status, detail, fix }) => [
      `${MARKS[status]} ${name.padEnd(11)} ${oneLine(detail)}`,
      ...(fix ? [`${' '.repeat(14)}${oneLine(fix)}`] : []),
    ]),
  );
  if (!result.ok) process.exitCode = EXIT.failedCheck;
}

/** It exits 0 whatever happens, so that a script can call it without care. */
export async function updateCheck(flags: UpdateFlags): Promise<void> {
  const path = flags.config ?? configHere();
  if (flags.unattended && path) return checkUnattended(path);
  const complain = (error: unknown): undefined => void printNote(oneLine(messageOf(error)));
  const result = await withHarness(async (harness): Promise<UpdateReport> => {
    const agent: Agent | undefined = path ? await harness.open(path).catch(complain) : undefined;
    const suggestService = agent?.summary().runner === 'none';
    return checkUpdates(harness.machine, agent, { suggestService });
  }).catch(complain);
  if (!result) return;
  report(flags, result, () =>
    [...new Set([result.release, result.bench, ...result.notices])].map(oneLine),
  );
}

function checkUnattended(path: string): Promise<void> {
  return withHarness(async (harness) => {
    const agent = await harness.open(path);
    const { notices } = await checkUpdates(harness.machine, agent, { suggestService: true });
    keepUntoldNews(agent, notices);
  });
}

export function setAside(config: string): Promise<void> {
  return withHarness(async (harness) => {
    const { dataDirectory } = await setRecordAside(harness, config);
    print(
      `A new record has begun. The damaged one is kept in ${dataDirectory}, as journal.damaged-*.`,
    );
  });
}

function configHere(): string | undefined {
  const path = resolveConfigPath(defaultConfig());
  return existsSync(path) ? path : undefined;
}
