// The program that runs shell commands. `process-sandbox.ts` starts and confines it.
import { serveJobs } from '../../system/helper-jobs.ts';
import { MEMORY_LIMIT_MB } from './limits.ts';
import { runCommand } from './shell.ts';

const jobs = { run: runCommand };

export type SandboxJobs = typeof jobs;

serveJobs(jobs, { memoryMb: MEMORY_LIMIT_MB });
