import { CORE_BENCH_TOOLS } from '../../src-shared/bench-tools.ts';
import { ADDED_TOOLS, NEW_AGENT_TOOLS } from '../../src-shared/tools.ts';

/** The `runtime.tools` of a new agent that works on a bench. */
export const BENCH_AGENT_TOOLS: readonly string[] = [...NEW_AGENT_TOOLS, ...CORE_BENCH_TOOLS];

/** What a version 2 file without `runtime.tools` means. An update never adds to it. */
export const VERSION_2_TOOLS = BENCH_AGENT_TOOLS.filter((name) => !ADDED_TOOLS.includes(name));
