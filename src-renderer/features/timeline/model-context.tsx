import { type ReactNode, useMemo, useState } from 'react';
import { formatCount, plural } from '../../../src-shared/format.ts';
import { isObject, parseJson } from '../../../src-shared/json.ts';
import type { Block, Message, ModelRequest } from '../../../src-shared/model.ts';
import { TextButton } from '../../components/buttons.tsx';
import { Caption } from '../../components/caption.tsx';
import { CodeBlock } from '../../components/code-block.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { ShownPictures } from './shown-pictures.tsx';
import type { TimelineSource } from './source.ts';

/** A prompt or a reply. One that is JSON is indented for reading, with its exact form a click away. */
export function ModelText({ text }: { text: string }): ReactNode {
  const [exact, setExact] = useState(false);
  const parsed = useMemo(() => parseJson(text), [text]);
  if (!isObject(parsed)) return <CodeBlock value={text} />;
  return (
    <>
      <CodeBlock value={exact ? text : parsed} />
      <Caption>
        {exact ? 'As it was sent.' : 'Indented for reading.'}{' '}
        <TextButton onClick={() => setExact(!exact)}>
          {exact ? 'Indent it' : 'Show the exact text'}
        </TextButton>
      </Caption>
    </>
  );
}

function BlockView({ block, source }: { block: Block; source: TimelineSource }): ReactNode {
  if (block.type === 'text') return <ModelText text={block.text} />;
  const isCall = block.type === 'tool_call';
  return (
    <>
      <Caption className="stranger">
        {isCall ? 'Call to' : block.is_error ? 'Error from' : 'Result of'} {block.name}
      </Caption>
      <CodeBlock value={isCall ? block.arguments : block.output} />
      {!isCall && <ShownPictures pictures={block.pictures} source={source} />}
    </>
  );
}

function speaker({ role, content }: Message): string {
  if (role === 'assistant') return 'Its own earlier reply';
  return content.some((block) => block.type === 'tool_result') ? 'Tool results' : 'The task';
}

function numbered(message: Message, number: number, source: TimelineSource): ReactNode {
  const pictures = message.content.flatMap(
    (block) => (block.type === 'tool_result' && block.pictures) || [],
  );
  const holds = pictures.length > 0 ? `${plural(pictures.length, 'picture')} · ` : '';
  return (
    <Disclosure key={number} title={speaker(message)} note={`${holds}Message ${number}`}>
      {message.content.map((block, index) => (
        <BlockView key={index} block={block} source={source} />
      ))}
    </Disclosure>
  );
}

/** Exactly what a model was sent in one turn, but for redacted secrets. */
export function ModelContext(props: {
  source: TimelineSource;
  context: ModelRequest;
  /** How many messages are missing after the first. */
  leftOut?: number;
  onShowAll(): void;
}): ReactNode {
  const { system, messages, tools } = props.context;
  const { source, leftOut = 0 } = props;
  return (
    <div>
      <Disclosure title="Instructions" note={`${formatCount(system.length)} characters`}>
        <CodeBlock value={system} />
      </Disclosure>
      {messages.slice(0, 1).map((message) => numbered(message, 1, source))}
      {leftOut > 0 && (
        <button type="button" className="text-button detail-more" onClick={() => props.onShowAll()}>
          Show {formatCount(leftOut)} more messages
        </button>
      )}
      {messages.slice(1).map((message, index) => numbered(message, index + 2 + leftOut, source))}
      {tools.length > 0 && (
        <Disclosure title="Tools on offer" note={plural(tools.length, 'tool')}>
          <CodeBlock value={tools} />
        </Disclosure>
      )}
    </div>
  );
}
