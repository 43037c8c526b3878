import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';

const run = promisify(execFile);

async function onLinux(pid: number): Promise<number> {
  const status = await readFile(`/proc/${pid}/status`, 'utf8').catch(() => '');
  // Without the program's own code, which every one of its processes maps.
  const parts = [...status.matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm)];
  return parts.reduce((sum, [, kilobytes]) => sum + Number(kilobytes), 0);
}

async function kilobytesOfEach(pids: number[]): Promise<number[]> {
  if (process.platform === 'linux') return Promise.all(pids.map(onLinux));
  if (process.platform !== 'win32') {
    const { stdout } = await run('/bin/ps', ['-o', 'rss=', '-p', pids.join(',')]);
    return stdout.split('\n').map(Number);
  }
  const tasklist = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'tasklist.exe');
  const { stdout } = await run(tasklist, ['/fo', 'csv', '/nh'], { windowsHide: true });
  return stdout.split('\n').map((row) => {
    const [, pid, , , memory = ''] = row.split('","');
    return pids.includes(Number(pid)) ? Number(memory.replace(/\D/g, '')) : 0;
  });
}

/** How many megabytes these processes hold together. */
export async function megabytesOf(pids: number[]): Promise<number> {
  return (await kilobytesOfEach(pids)).reduce((sum, each) => sum + each, 0) / 1024;
}
