// The way into every npm script: `node scripts/toolchain.js TASK [ARGUMENTS]`. It has no
// dependencies and starts on an old Node, then runs the task on one that is new enough.
import { delimiter, dirname } from 'node:path';
import { handOver } from '../bin/node-runtime.js';
import { ensureNode } from './toolchain/node.js';
import { root } from './toolchain/shell.js';

const node = ensureNode(process.argv[2]);
process.env.PATH = [dirname(node), process.env.PATH].join(delimiter);
process.chdir(root);
handOver(node, ['scripts/tasks.js', ...process.argv.slice(2)]);
