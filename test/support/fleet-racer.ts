// Run as a child: once told to go, tries for a slot on each want and prints those that it got.
import { once } from 'node:events';
import { openFleetLedger } from '../../src-main/core/fleet/ledger.ts';

const [home = '', agentId = '', wants] = process.argv.slice(2);
const ledger = openFleetLedger({ home, bench: 'practice', agentId, limit: () => 4 });
console.log('ready');
await once(process.stdin, 'data');
const all = Array.from({ length: Number(wants) }, (_, index) => `want-${index}`);
console.log(JSON.stringify(all.filter((want) => ledger.reserve({ want, round: 1 }))));
