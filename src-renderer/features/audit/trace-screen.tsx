import { Button, Flex, Text } from '@radix-ui/themes';
import { FileSearch } from 'lucide-react';
import type { ReactNode } from 'react';
import { create } from 'zustand';
import type { Verification } from '../../../src-shared/audit.ts';
import { formatDuration, humanize, oneLine, plural } from '../../../src-shared/format.ts';
import type { TraceFile } from '../../../src-shared/ipc/audit.ts';
import { EmptyState } from '../../components/empty-state.tsx';
import { JobProgress } from '../../components/job-progress.tsx';
import { ProblemNote, TextNote } from '../../components/note.tsx';
import { Page, Screen } from '../../components/page.tsx';
import { call } from '../../lib/ipc.ts';
import { useInlineJob } from '../../lib/use-action.ts';
import type { TimelineSource } from '../timeline/source.ts';
import { TimelineView } from '../timeline/timeline-view.tsx';
import { VerificationResult } from './verification.tsx';
import './audit.css';

type Opened = TraceFile | { name: string; verification: Verification };

const LISTED_FINDINGS = 3;

/** What is open stays open while the owner looks at another screen. */
const useOpened = create<{ opened?: Opened }>(() => ({}));

function traceSource(traceId: string): TimelineSource {
  return {
    id: traceId,
    scopes: [],
    page: (query) => call('trace.page', { traceId, query }),
    detail: (seq) => call('trace.detail', { traceId, seq }),
  };
}

function Trace({ trace }: { trace: TraceFile }): ReactNode {
  const { summary, findings, warnings } = trace;
  const facts = [
    oneLine(summary.runtime ?? '', 40),
    humanize(oneLine(summary.status, 40)),
    plural(summary.event_count, 'event'),
    plural(summary.tool_calls, 'tool call'),
    plural(summary.tool_errors, 'error'),
    summary.duration_ms === null ? '' : formatDuration(summary.duration_ms),
    findings.length === 0 ? 'No findings' : plural(findings.length, 'finding'),
  ];
  return (
    <>
      <section className="trace-summary" aria-label="Summary" tabIndex={0}>
        <Text color="gray">{facts.filter(Boolean).join(' · ')}</Text>
        {[...warnings, ...findings.slice(0, LISTED_FINDINGS).map(({ reason }) => reason)].map(
          (text, index) => (
            <TextNote key={index} tone="warning" text={text} lines={2} />
          ),
        )}
      </section>
      <TimelineView key={trace.id} source={traceSource(trace.id)} initialFilter="everything" />
    </>
  );
}

export default function TraceScreen(): ReactNode {
  const { opened } = useOpened();
  const opening = useInlineJob(async (jobId, command: 'trace.open' | 'audit.verifyFile') => {
    const chosen = await call(command, { jobId }).catch((error: unknown) => {
      // What is on the screen would be taken for the verdict on the file that failed.
      useOpened.setState({ opened: undefined });
      throw error;
    });
    if (chosen) useOpened.setState({ opened: chosen });
  });
  const buttons = (
    <>
      <Button
        size={opened ? '1' : '2'}
        variant={opened ? 'soft' : 'solid'}
        color={opened && 'gray'}
        disabled={opening.busy}
        onClick={() => opening.run('trace.open')}
      >
        Open a trace…
      </Button>
      <Button
        size={opened ? '1' : '2'}
        variant="soft"
        color="gray"
        disabled={opening.busy}
        onClick={() => opening.run('audit.verifyFile')}
      >
        Check an exported deal…
      </Button>
    </>
  );
  return (
    <Screen title={opened ? oneLine(opened.name, 80) : 'Trace files'} actions={opened && buttons}>
      {(opening.progress ?? opening.problem) && (
        <Flex direction="column" p="4">
          <JobProgress job={opening} />
          <ProblemNote problem={opening.problem} />
        </Flex>
      )}
      {!opened && (
        <div className="fill">
          <EmptyState icon={FileSearch} title="Look into a run from anywhere" actions={buttons}>
            Open a trace from this app or another agent runtime to read it as a timeline, with loops
            and error streaks flagged. Or check a deal that someone exported.
          </EmptyState>
        </div>
      )}
      {opened && 'summary' in opened && <Trace trace={opened} />}
      {opened && 'verification' in opened && (
        <Page
          narrow
          title="An exported deal"
          description="A sound chain shows that nothing has changed since its head was noted. Compare the head with one that you were given earlier."
        >
          <VerificationResult verification={opened.verification} />
        </Page>
      )}
    </Screen>
  );
}
