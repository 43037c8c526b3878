// Reads a program's use of memory and processor from Linux's /proc.
import { globSync, readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';

function read(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    // The process ended meanwhile.
    return '';
  }
}

function statusOf(pid) {
  const stat = read(pid, 'stat');
  const fields = stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .map(Number);
  return { pid: Number(pid), parent: fields[1] };
}

/** Of the threads that are alive. `stat` counts in steps of 10 ms, too coarse for an app at rest. */
function cpuMsOf({ pid }) {
  const threads = globSync(`/proc/${pid}/task/*`).map((path) => basename(path));
  const nanoseconds = threads.map((id) => Number(read(pid, `task/${id}/schedstat`).split(' ')[0]));
  return nanoseconds.reduce((sum, each) => sum + each, 0) / 1e6;
}

/** Totals over a process and all its descendants. */
export function usageOf(pid) {
  const all = readdirSync('/proc').filter(Number).map(statusOf);
  const tree = all.filter((each) => each.pid === pid);
  if (tree.length === 0) throw new Error('The app ended while it was being measured.');
  for (const member of tree) tree.push(...all.filter(({ parent }) => parent === member.pid));
  const pssKb = (member) =>
    Number(/^Pss: +(\d+)/m.exec(read(member.pid, 'smaps_rollup'))?.[1] ?? 0);
  return {
    processes: tree.length,
    pssMb: tree.reduce((sum, member) => sum + pssKb(member), 0) / 1024,
    cpuMs: tree.reduce((sum, member) => sum + cpuMsOf(member), 0),
  };
}
