import { Text } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import type { JsonObject } from '../../src-shared/json.ts';
import { viewOf } from '../../src-shared/review.ts';
import { Facts } from './card.tsx';
import { CodeBlock } from './code-block.tsx';
import { Disclosure } from './disclosure.tsx';
import { HandedIn } from './handed-in.tsx';
import { Markdown } from './markdown.tsx';
import { Step, Steps } from './steps.tsx';
import { StrangerText } from './stranger-text.tsx';

/** Characters that are invisible or reorder text are spelled out, so that it reads as it is. */
export function spelledOut(value: unknown): string {
  const json = JSON.stringify(value ?? {}, null, 2);
  return json.replace(/\p{Cf}/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);
}

/** Work that has not been sent, as the person will read it. Its children are its files. */
export function OutgoingWork(props: { body: JsonObject; children?: ReactNode }): ReactNode {
  const { heading, texts, facts, steps, blocks, url } = viewOf(props.body);
  return (
    <>
      <div className="outgoing-work stack">
        {heading && (
          <Text as="div" weight="bold">
            <StrangerText text={heading} />
          </Text>
        )}
        {texts.map((text, index) => (
          <Markdown key={index} text={text} />
        ))}
        {steps.length > 0 && (
          <Steps>
            {steps.map(({ title, handsOver }, index) => (
              <Step
                key={index}
                number={index + 1}
                title={title}
                promise={handsOver}
                state="upcoming"
              />
            ))}
          </Steps>
        )}
        <HandedIn blocks={blocks} url={url || undefined} />
        {facts.length > 0 && (
          <Facts facts={facts.map(([name, value]) => [name, <StrangerText text={value} />])} />
        )}
        {props.children}
      </div>
      <Disclosure title="Exactly what is sent">
        <CodeBlock value={spelledOut(props.body)} />
      </Disclosure>
    </>
  );
}
