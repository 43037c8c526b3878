import { Flex, Heading } from '@radix-ui/themes';
import { type ReactNode, useState } from 'react';
import type { EventPayloads, JournalEvent } from '../../../src-shared/events/index.ts';
import {
  formatCount,
  formatDateTime,
  formatUsd,
  humanize,
  oneLine,
} from '../../../src-shared/format.ts';
import { sentenceFor } from '../../../src-shared/sentences/event.ts';
import type { EventDetail } from '../../../src-shared/timeline.ts';
import { Caption } from '../../components/caption.tsx';
import { Facts } from '../../components/card.tsx';
import { CodeBlock } from '../../components/code-block.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { FileContents, FileRow } from '../../components/file-preview.tsx';
import { Loaded } from '../../components/note.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { useLoad } from '../../lib/use-query.ts';
import { detailWithCause } from './cause.ts';
import { EventBody } from './event-body.tsx';
import { ModelContext, ModelText } from './model-context.tsx';
import type { TimelineSource } from './source.ts';
import { ToolBars } from './tool-bars.tsx';

type Reply = EventPayloads['model.response'];

/** Each preview is parsed or drawn, and one command can write hundreds of files. */
const MOST_OPENED_FILES = 3;

function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="detail-part">
      <Heading as="h3" size="1" weight="medium" color="gray">
        {title}
      </Heading>
      {children}
    </div>
  );
}

function costWords({ usd, basis }: Reply['cost']): string {
  if (usd === null) return 'No price known';
  return basis === 'metered'
    ? formatUsd(usd)
    : `≈ ${formatUsd(usd)}, an estimate that is not billed`;
}

// A reply from another runtime's trace, or from an import, may come with no figures.
function Metering({ reply }: { reply: Partial<Reply> }): ReactNode {
  const usage = reply.estimated_usage ?? reply.usage;
  const about = reply.estimated_usage ? 'About ' : '';
  const cached = usage?.cached_input_tokens
    ? `, ${formatCount(usage.cached_input_tokens)} cached`
    : '';
  return (
    <Facts
      facts={[
        ['Model', oneLine(reply.model ?? '', 80)],
        [
          'Tokens',
          usage &&
            `${about}${formatCount(usage.input_tokens)} in${cached}, ${formatCount(usage.output_tokens)} out`,
        ],
        ['Cost', reply.cost && costWords(reply.cost)],
      ]}
    />
  );
}

function Turn(props: {
  detail: EventDetail;
  source: TimelineSource;
  onShowAll(): void;
}): ReactNode {
  const { detail, source, onShowAll } = props;
  const { event, context, turn } = detail;
  const reply = turn.find((other) => other.kind === 'model.response')?.payload;
  const kept = turn
    .filter((other) => other.kind === 'artifact.stored')
    .filter(({ seq }) => seq !== event.seq);
  const screenshots = kept.filter(({ payload }) => payload.role === 'screenshot');
  const made = kept.filter(({ payload }) => payload.role === 'file');
  const openCall =
    event.kind === 'tool.called' || event.kind === 'tool.result'
      ? event.payload.call_id
      : undefined;
  const { file } = source;
  return (
    <>
      {file && made.length > 0 && (
        <Part title="Files it made">
          {made.map(({ seq, payload }) => (
            <FileRow
              key={`${seq} ${payload.call_id === openCall}`}
              file={file(payload.sha256, payload.path, seq)}
              size={payload.size}
              defaultOpen={payload.call_id === openCall && made.length <= MOST_OPENED_FILES}
            />
          ))}
        </Part>
      )}
      {context && (
        <Part title={event.run ? 'What the model saw' : 'What the model saw just before'}>
          <ModelContext
            source={source}
            context={context}
            leftOut={detail.messagesLeftOut}
            onShowAll={onShowAll}
          />
        </Part>
      )}
      {reply?.text && (
        <Part title="What it answered">
          <ModelText text={reply.text} />
        </Part>
      )}
      {(reply || openCall) && (
        <Part title="Calls and their time">
          <ToolBars source={source} turn={turn} openCall={openCall} />
        </Part>
      )}
      {file && screenshots.length > 0 && (
        <Part title="What its browser showed">
          {screenshots.map(({ seq, payload }) => (
            <FileContents key={seq} file={file(payload.sha256, payload.path)} />
          ))}
        </Part>
      )}
      {reply && (
        <Part title="This turn">
          <Metering reply={reply} />
        </Part>
      )}
    </>
  );
}

/** A hand-in's note is shown whole just below, so its heading leaves the note out. */
function headingFor(event: JournalEvent): string {
  return sentenceFor(event.kind === 'deal.handed_in' ? { kind: event.kind, payload: {} } : event);
}

function RawEvent({ event }: { event: JournalEvent }): ReactNode {
  return (
    <Disclosure
      title="Raw event and hash"
      note={event.hash && <span className="mono">{event.hash.slice(0, 12)}</span>}
    >
      <CodeBlock value={event} />
    </Disclosure>
  );
}

export function DetailPane(props: {
  source: TimelineSource;
  seq: number;
  actions?(detail: EventDetail): ReactNode;
}): ReactNode {
  const { source, seq } = props;
  const [brief, setBrief] = useState(true);
  const load = (): Promise<EventDetail> => detailWithCause(source, seq, brief);
  const query = useLoad(source.id, load, source.scopes, `${seq} ${brief}`);
  return (
    <Loaded query={query}>
      {(detail) => {
        const { event, checkpoint } = detail;
        return (
          <>
            <div className="detail-part">
              <Heading as="h2" size="3">
                <StrangerText text={headingFor(event)} lines={4} />
              </Heading>
              <Caption>
                {[
                  formatDateTime(event.time),
                  `Event ${event.seq}`,
                  ...event.marks.map(humanize),
                ].join(' · ')}
              </Caption>
              <Flex gap="2" wrap="wrap" className="detail-actions">
                {props.actions?.(detail)}
              </Flex>
            </div>
            <div key={event.seq} className="detail-part">
              <EventBody event={event} source={source} />
            </div>
            <Turn detail={detail} source={source} onShowAll={() => setBrief(false)} />
            <div className="detail-part">
              {checkpoint && (
                <Disclosure title="Checkpoint" note={`Revision ${checkpoint.revision}`}>
                  <CodeBlock value={checkpoint.data} />
                </Disclosure>
              )}
              <RawEvent event={event} />
            </div>
          </>
        );
      }}
    </Loaded>
  );
}
