import { Text } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import { humanize, oneLine } from '../../src-shared/format.ts';
import { isObject, list } from '../../src-shared/json.ts';
import { Facts } from './card.tsx';
import { ExternalLink } from './external-link.tsx';
import { Markdown } from './markdown.tsx';
import { StrangerText } from './stranger-text.tsx';

const textOf = (value: unknown): string =>
  typeof value === 'string' ? value : (JSON.stringify(value) ?? '');

function Title({ text }: { text: unknown }): ReactNode {
  if (!text) return null;
  return (
    <Text as="div" weight="bold">
      <StrangerText text={textOf(text)} lines={3} />
    </Text>
  );
}

function ItemCard({ item }: { item: unknown }): ReactNode {
  const fields = isObject(item) ? Object.entries(item) : [];
  return (
    <div className="handed-in-card">
      <Facts
        facts={fields.map(([name, value]) => [
          humanize(oneLine(name, 40)),
          <Markdown text={textOf(value)} />,
        ])}
      />
    </div>
  );
}

function Block({ block }: { block: unknown }): ReactNode {
  if (!isObject(block)) return null;
  const items = list(block.items);
  return (
    <>
      <Title text={block.title} />
      {block.type === 'heading' && <Title text={block.text} />}
      {block.type === 'paragraph' && <Markdown text={textOf(block.text)} />}
      {block.type === 'bullets' && (
        <ul>
          {items.map((item, index) => (
            <li key={index}>
              <Markdown text={textOf(item)} />
            </li>
          ))}
        </ul>
      )}
      {block.type === 'cards' && items.map((item, index) => <ItemCard key={index} item={item} />)}
    </>
  );
}

/** An agent's work as the person reads it. A model wrote it, so no part of its shape is trusted. */
export function HandedIn(props: { title?: unknown; blocks?: unknown; url?: unknown }): ReactNode {
  const blocks = list(props.blocks);
  if (blocks.length === 0 && !props.url) return null;
  return (
    <div className="handed-in">
      <Title text={props.title} />
      {blocks.map((block, index) => (
        <Block key={index} block={block} />
      ))}
      {typeof props.url === 'string' && <ExternalLink href={props.url} />}
    </div>
  );
}
