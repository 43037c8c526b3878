import { spawnSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { FullDisks } from '../../../src-main/api/full-disks.ts';
import { testAgent, writeAgentFile } from '../../support/agent.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { requireSystemPart } from '../../support/system-part.ts';

test('an agent on a full disk needs its owner, and is woken once there is room', async (context) => {
  const disk = scratchFolder();
  const mounted = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=16m', 'tmpfs', disk]).status === 0;
  requireSystemPart(context, mounted, 'a small disk needs Linux and the right to mount a tmpfs');
  onTestFinished(() => void spawnSync('umount', ['--lazy', disk]));
  const { harness, agent } = await testAgent({ configPath: writeAgentFile({}, disk) });
  const disks = new FullDisks(harness);
  const shown = async () => disks.mark((await harness.entries())[0]!);
  expect(await disks.look()).toEqual([]);

  const filler = join(disk, 'filler');
  expect(() => writeFileSync(filler, Buffer.alloc(16 * 1024 * 1024))).toThrow('ENOSPC');
  expect(await disks.look()).toEqual([agent.id]);
  expect(await disks.look()).toEqual([]);
  expect(await shown()).toMatchObject({ activity: 'needs-you', needsOwner: 1 });
  expect(disks.noticeFor(agent.id)?.body).toContain(agent.dataDirectory);

  const woken = vi.fn();
  onTestFinished(agent.onNudge(woken));
  rmSync(filler);
  expect(await disks.look()).toEqual([agent.id]);
  expect(await shown()).toMatchObject({ needsOwner: 0 });
  await vi.waitFor(() => expect(woken).toHaveBeenCalled(), 10_000);
});
