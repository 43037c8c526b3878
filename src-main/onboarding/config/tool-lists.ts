import { CORE_BENCH_TOOLS } from '../../../src-shared/bench-tools.ts';
import { NEW_AGENT_TOOLS } from '../../../src-shared/tools.ts';

/** The `runtime.tools` of a new agent that works on a bench. */
export const BENCH_AGENT_TOOLS: readonly string[] = [...NEW_AGENT_TOOLS, ...CORE_BENCH_TOOLS];
