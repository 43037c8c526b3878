import type { Command } from 'commander';
import * as evaluation from './evaluation.ts';
import * as proof from './proof.ts';
import * as record from './record.ts';
import * as trace from './trace.ts';

export function register(program: Command): void {
  for (const file of [proof, trace, evaluation, record]) file.register(program);
}
