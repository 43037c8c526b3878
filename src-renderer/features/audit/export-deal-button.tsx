import { Badge, Button, Checkbox, Dialog, Flex, Text } from '@radix-ui/themes';
import { Share } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import {
  type DealExport,
  type DealReport,
  type Disclosure,
  PRIVATE_MATTERS,
} from '../../../src-shared/audit.ts';
import { formatTime, humanize, plural } from '../../../src-shared/format.ts';
import type { ArgsOf } from '../../../src-shared/ipc/index.ts';
import { GrayButton, SmallButton } from '../../components/buttons.tsx';
import { Facts } from '../../components/card.tsx';
import { JobProgress } from '../../components/job-progress.tsx';
import { Loaded, ProblemNote } from '../../components/note.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call } from '../../lib/ipc.ts';
import { useInlineJob } from '../../lib/use-action.ts';
import { useLoad } from '../../lib/use-query.ts';
import { VerificationResult } from './verification.tsx';
import './audit.css';

type DealProps = ArgsOf<'deals.get'>;

const PREVIEWED_LINES = 300;

const TICKS = { words: 'The person’s words', contacts: 'Contacts', files: 'Files' };

function Preview({ report }: { report: DealReport }): ReactNode {
  const unlisted = report.lines.length + report.linesLeftOut - PREVIEWED_LINES;
  return (
    <>
      <Flex gap="2" align="center">
        <Text color="gray" className="grow" role="status">
          Preview: {plural(report.shown, 'event')} shown, {report.withheld} with content withheld,{' '}
          {plural(report.files.length, 'file hash', 'file hashes')}
        </Text>
        {report.marks.map((mark) => (
          <Badge key={mark} color="gray" variant="outline">
            {humanize(mark)}
          </Badge>
        ))}
      </Flex>
      <section className="audit-scroll" aria-label="Preview" tabIndex={0}>
        {report.lines.slice(0, PREVIEWED_LINES).map(({ seq, time, kind, text, withheld }) => (
          <div key={seq} className="export-line" data-milestone={kind.startsWith('deal.')}>
            <span className="muted">{formatTime(time)}</span>
            <span className="grow">
              <StrangerText text={text} lines={1} />
            </span>
            {withheld.length > 0 && <span className="muted">Withheld: {withheld.join(', ')}</span>}
          </div>
        ))}
        {unlisted > 0 && (
          <div className="export-line muted">And {plural(unlisted, 'more event')}</div>
        )}
      </section>
    </>
  );
}

function Exported({ written }: { written: DealExport }): ReactNode {
  return (
    <>
      <Dialog.Description size="2" color="gray">
        Hand over both files. Anyone can check the second under Trace files, or with{' '}
        <code>toll-harness verify</code>.
      </Dialog.Description>
      <Facts
        facts={[
          ['Report', <StrangerText key="report" text={written.report} />],
          ['Proof', <StrangerText key="proof" text={written.proof} />],
        ]}
      />
      <VerificationResult verification={written.verification} />
      <Flex justify="end">
        <Dialog.Close>
          <Button autoFocus>Done</Button>
        </Dialog.Close>
      </Flex>
    </>
  );
}

function ExportDialog(deal: DealProps): ReactNode {
  const [disclosure, setDisclosure] = useState<Disclosure>({
    words: false,
    contacts: false,
    files: false,
  });
  const [isWhole, setWhole] = useState(false);
  const [written, setWritten] = useState<DealExport | null>(null);
  const preview = useLoad(
    deal.want,
    () => call('audit.previewDeal', { ...deal, disclosure }),
    [],
    JSON.stringify(disclosure),
  );
  const exporting = useInlineJob(async (jobId) =>
    setWritten(await call('audit.exportDeal', { ...deal, disclosure, span: !isWhole, jobId })),
  );
  return (
    <Dialog.Content
      maxWidth="720px"
      className="audit-dialog"
      style={written ? { height: 'auto' } : undefined}
    >
      <Dialog.Title size="4">{written ? 'The deal is exported' : 'Export this deal'}</Dialog.Title>
      {written ? (
        <Exported written={written} />
      ) : (
        <>
          <Dialog.Description size="2" color="gray">
            You get a report to read and a file that proves it. What is the person’s stays out
            unless you tick it, and so does anything that might quote them. It verifies either way.
          </Dialog.Description>
          <Flex gap="5" align="center" role="group" aria-label="Include">
            <Text weight="medium">Include</Text>
            {PRIVATE_MATTERS.map((matter) => (
              <Text as="label" size="2" key={matter}>
                <Flex gap="2" align="center">
                  <Checkbox
                    checked={disclosure[matter]}
                    onCheckedChange={(ticked) =>
                      setDisclosure({ ...disclosure, [matter]: ticked === true })
                    }
                  />
                  {TICKS[matter]}
                </Flex>
              </Text>
            ))}
          </Flex>
          <Loaded query={preview}>{(report) => <Preview report={report} />}</Loaded>
          <ProblemNote problem={exporting.problem} />
          <JobProgress job={exporting} />
          {!exporting.busy && (
            <Flex gap="2" align="center" mt="auto">
              <Text as="label" size="2" className="grow">
                <Flex gap="2" align="center">
                  <Checkbox checked={isWhole} onCheckedChange={(on) => setWhole(on === true)} />
                  Add the whole chain, to show that nothing came before or after
                </Flex>
              </Text>
              <Dialog.Close>
                <GrayButton>Cancel</GrayButton>
              </Dialog.Close>
              <Button onClick={() => exporting.run()}>Export</Button>
            </Flex>
          )}
        </>
      )}
    </Dialog.Content>
  );
}

export function ExportDealButton(deal: DealProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger>
        <SmallButton>
          <Share size={13} /> Export…
        </SmallButton>
      </Dialog.Trigger>
      {open && <ExportDialog {...deal} />}
    </Dialog.Root>
  );
}
