import { spawn } from 'node:child_process';
import { resolve } from 'node:path';
import {
  type Agent,
  checkUpdatesIfDue,
  onUpdateNews,
  takeImportNews,
  takeUntoldNews,
  updatesAreDue,
} from '../api/operations/agents.ts';
import { oneLine, printNote } from './output.ts';

/** Prints on stderr, beside a command's work, what an import or an update check has to say. */
export async function withNotices<Result>(
  agent: Agent,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  const show = (lines: string[] = []): void => lines.forEach((line) => printNote(oneLine(line)));
  show(takeImportNews(agent)?.lines);
  onUpdateNews(agent, show);
  const untold = takeUntoldNews(agent);
  show(untold);
  // A process that already runs the agent has time for the checks, so they are left to it.
  if (untold.length > 0 || !updatesAreDue(agent) || agent.summary().runner !== 'none')
    return work();

  const done = new AbortController();
  let hasAnswered = false;
  const checking = checkUpdatesIfDue(agent, { signal: done.signal, suggestService: true }).then(
    (news) => {
      hasAnswered = !done.signal.aborted;
      show(news);
    },
  );
  try {
    return await work();
  } finally {
    done.abort();
    await checking;
    if (!hasAnswered) checkAfterExit(agent);
  }
}

/** Leaves the check to a process that outlives this one, and its news to the next command. */
function checkAfterExit({ configPath }: Agent): void {
  const script = resolve(process.argv[1] ?? '');
  // The installed command borrows the app's runtime.
  const env = { ...process.env, ...(process.versions.electron && { ELECTRON_RUN_AS_NODE: '1' }) };
  const args = [script, 'update-check', '--config', configPath, '--unattended'];
  spawn(process.execPath, args, { env, detached: true, stdio: 'ignore', windowsHide: true })
    // The next check comes by itself.
    .on('error', () => {})
    .unref();
}
