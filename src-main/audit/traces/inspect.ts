import { actionOf, type Finding, type TraceReport } from '../../../src-shared/audit-trace.ts';
import type { Input } from '../files/lines.ts';
import { defaultPolicies } from '../policies/built-in.ts';
import { type Policy, watchAll } from '../policies/policy.ts';
import { readTrace } from './read.ts';
import { TraceTally } from './summary.ts';

/** Summarises and audits a trace in one pass. It calls no model and leaves the trace as it is. */
export async function inspectTrace(
  source: string | Input,
  policies: readonly Policy[] = defaultPolicies(),
): Promise<TraceReport> {
  const tally = new TraceTally();
  const see = watchAll(policies);
  const findings = new Map<string, Finding>();
  const warnings: string[] = [];
  let flagged = false;
  for await (const event of readTrace(source, (warning) => warnings.push(warning))) {
    tally.add(event);
    flagged ||= event.event_type === 'policy.decision' && actionOf(event.payload) === 'flag';
    for (const { finding } of see(event))
      findings.set(`${finding.first_sequence} ${finding.policy}`, finding);
  }
  return {
    summary: tally.summary(),
    findings: [...findings.values()],
    warnings,
    ...(flagged && { flagged }),
  };
}
