import { Flex, Heading, Text } from '@radix-ui/themes';
import { BadgeCheck, CircleX } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  formatDateTime,
  formatPercent,
  formatUsd,
  humanize,
  oneLine,
} from '../../src-shared/format.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import { PracticeBadge } from './badges.tsx';
import { Facts, IconTile } from './card.tsx';
import { CodeBlock } from './code-block.tsx';
import { Disclosure } from './disclosure.tsx';
import { ExternalLink } from './external-link.tsx';

function words(value: unknown): string {
  return typeof value === 'string' || typeof value === 'number' ? oneLine(String(value), 80) : '';
}

function figure(value: unknown, format: (figure: number) => string): string {
  const text = words(value);
  return text && Number.isFinite(Number(text)) ? format(Number(text)) : '';
}

/** A deal's row of the public record. */
export function Receipt(props: {
  row: JsonObject;
  url: string | null;
  practice: boolean;
  children?: ReactNode;
}): ReactNode {
  const { row, url, practice } = props;
  const delivered = row.resolution === 'delivered';
  return (
    <section className="card" aria-label="Receipt">
      <div className="card-head">
        <IconTile icon={delivered ? BadgeCheck : CircleX} tone={delivered ? 'good' : 'problem'} />
        <div className="grow">
          <Flex gapX="2" align="center" wrap="wrap">
            <Heading as="h2" size="2">
              Receipt: {humanize(words(row.resolution)) || 'Ended'}
            </Heading>
            {practice && <PracticeBadge />}
          </Flex>
          <Text as="div" color="gray">
            {practice
              ? 'On the real bench, this would be public for good.'
              : 'On the public record for good.'}
          </Text>
        </div>
      </div>
      <div className="card-body">
        <Facts
          facts={[
            ['Paid', figure(row.C_usd, formatUsd)],
            [
              'Chance at signing',
              figure(
                row.p_frozen,
                (p) => `${formatPercent(p)}, the bench’s odds that it would be delivered`,
              ),
            ],
            [
              'Toll',
              figure(
                row.final_toll,
                (toll) =>
                  `${toll.toFixed(2)}, the bench’s score of the money and days it took. Lower is better.`,
              ),
            ],
            ['Rating', figure(row.satisfaction, (rating) => `${rating} of 10`)],
            ['Resolved', row.resolved_at ? formatDateTime(words(row.resolved_at)) : ''],
            ['Link', url && <ExternalLink href={url} />],
          ]}
        />
        {props.children}
        <Disclosure title="The whole row">
          <CodeBlock value={row} />
        </Disclosure>
      </div>
    </section>
  );
}
