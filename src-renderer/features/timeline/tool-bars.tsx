import type { ReactNode } from 'react';
import type { JournalEvent } from '../../../src-shared/events/index.ts';
import { formatDuration, oneLine } from '../../../src-shared/format.ts';
import { Labelled } from '../../components/code-block.tsx';
import { CommandRun } from '../../components/command-run.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { ShownPictures } from './shown-pictures.tsx';
import type { TimelineSource } from './source.ts';

function Bar(props: { name: string; from: number; share: number; tone: string }): ReactNode {
  const width = `max(3px, ${props.share * 100}%)`;
  return (
    <span className="time-bar">
      <span className="timeline-words">{oneLine(props.name, 80)}</span>
      <span className="time-bar-track">
        <span
          data-tone={props.tone}
          style={{ width, marginLeft: `min(${props.from * 100}%, 100% - 3px)` }}
        />
      </span>
    </span>
  );
}

/** The turn's model call and tool calls, which run one after another, on one time axis. */
export function ToolBars(props: {
  source: TimelineSource;
  turn: JournalEvent[];
  openCall?: string;
}): ReactNode {
  const { source, turn, openCall } = props;
  const results = turn
    .filter((event) => event.kind === 'tool.result')
    .map(({ payload }) => payload);
  const modelMs = turn.find((event) => event.kind === 'model.response')?.payload.duration_ms ?? 0;
  let elapsed = modelMs;
  const calls = turn
    .filter((event) => event.kind === 'tool.called')
    .map(({ seq, payload: call }) => {
      const result = results.find(({ call_id }) => call_id === call.call_id);
      const [from, ms] = [elapsed, result?.duration_ms ?? 0];
      elapsed += ms;
      return { seq, call, result, from, ms };
    });
  const total = Math.max(elapsed, 1);

  return (
    <div className="time-bars">
      <div className="time-bar-model">
        <Bar name="The model" from={0} share={modelMs / total} tone="quiet" />
        <span className="disclosure-note">{formatDuration(modelMs)}</span>
      </div>
      {calls.map(({ seq, call, result, from, ms }) => (
        <Disclosure
          key={`${seq} ${call.call_id === openCall}`}
          defaultOpen={call.call_id === openCall}
          title={
            <Bar
              name={call.name}
              from={from / total}
              share={ms / total}
              tone={result?.is_error ? 'problem' : 'accent'}
            />
          }
          note={result ? (result.is_error ? 'Failed' : formatDuration(ms)) : 'Pending'}
        >
          {call.name === 'shell.run' && typeof call.arguments.command === 'string' ? (
            <CommandRun command={call.arguments.command} output={result?.output ?? null} />
          ) : (
            <>
              <Labelled label="Arguments" value={call.arguments} />
              {result && <Labelled label="Result" value={result.output} />}
            </>
          )}
          <ShownPictures pictures={result?.pictures} source={source} />
        </Disclosure>
      ))}
    </div>
  );
}
