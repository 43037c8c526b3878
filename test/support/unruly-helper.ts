// A helper process whose jobs go wrong in each way that a stranger's file can make them.
import { serveJobs } from '../../src-main/system/helper-jobs.ts';

serveJobs(
  {
    about: () => ({ pid: process.pid, env: process.env }),
    abort: () => process.kill(process.pid, 'SIGKILL'),
    loop() {
      for (;;);
    },
    hoard() {
      for (const kept = []; ;) kept.push(Buffer.alloc(10_000_000, 1));
    },
  },
  { memoryMb: 400 },
);
