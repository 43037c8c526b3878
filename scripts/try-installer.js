// Installs what `npm run dist` left in release/, and tries it in a scratch home. It changes the
// machine, so it is meant for a build server.
import assert from 'node:assert/strict';
import { existsSync, globSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { execa } from 'execa';
import { foreignBinaries } from './packaging/foreign-binaries.js';

const APP_WITHIN_MS = 60_000;

const scratch = mkdtempSync(join(tmpdir(), 'toll-installer-'));
const run = execa({ stdio: 'inherit' });
const built = (extension) => resolve(globSync(`release/*.${extension}`)[0]);

/** Each gives the app's program and its resources folder. */
const INSTALL = {
  async linux() {
    const sudo = process.getuid() === 0 ? [] : ['sudo'];
    await run`${[...sudo, 'apt-get']} install -y ${built('deb')}`;
    const [resources] = globSync('/{opt,usr/lib}/toll-harness-desktop/resources');
    return [join(resources, '../toll-harness-desktop'), resources];
  },
  async darwin() {
    const [disk, app] = [join(scratch, 'disk'), join(scratch, 'Toll Harness.app')];
    await run`hdiutil attach -nobrowse -mountpoint ${disk} ${built('dmg')}`;
    await run`ditto ${join(disk, 'Toll Harness.app')} ${app}`;
    await run`hdiutil detach ${disk}`;
    return [join(app, 'Contents/MacOS/Toll Harness'), join(app, 'Contents/Resources')];
  },
  async win32() {
    await run`${built('exe')} /S`;
    const folder = join(process.env.LOCALAPPDATA, 'Programs', 'toll-harness-desktop');
    return [join(folder, 'Toll Harness.exe'), join(folder, 'resources')];
  },
};

const [app, resources] = await INSTALL[process.platform]();
assert.deepEqual(foreignBinaries(resources), [], 'It holds binaries of another system.');

const home = join(scratch, 'home');
const env = { TOLL_HARNESS_HOME: home, TOLL_HARNESS_UPDATE_CHECK: 'off' };
const command = join(resources, 'bin', `toll-harness${process.platform === 'win32' ? '.cmd' : ''}`);
const demo = JSON.parse((await execa(command, ['demo', '--json'], { env })).stdout);
assert(demo.chain_ok && demo.receipt, 'The practice deal did not reach its receipt.');
// The demo delivers even where a tool is broken, so its checks of the files tell.
assert.deepEqual(demo.tool_errors, []);
assert(demo.checks.length > 0 && demo.checks.every(({ passed }) => passed), 'Its files are wrong.');

// Chromium refuses to start its sandbox as root.
const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
const started = execa(app, flags, { env, timeout: APP_WITHIN_MS, reject: false, stdio: 'inherit' });
let hasEnded = false;
void started.then(() => (hasEnded = true));
while (!hasEnded && !existsSync(join(home, 'machine.sqlite3'))) await delay(200);
await delay(5000);
assert(!hasEnded, 'The app did not stay open.');
started.kill();
await started;
console.log('The installed command delivered a practice deal, and the app started.');
