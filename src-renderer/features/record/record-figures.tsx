import { Badge, Text } from '@radix-ui/themes';
import { Trophy } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  PUBLIC_RECORD_URL,
  ranked,
  type RecordDeal,
  type RecordView,
  type Standing,
} from '../../../src-shared/audit-record.ts';
import {
  formatCount,
  formatPercent,
  humanize,
  oneLine,
  plural,
} from '../../../src-shared/format.ts';
import { Card, Stats } from '../../components/card.tsx';
import { CodeBlock } from '../../components/code-block.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { EmptyState } from '../../components/empty-state.tsx';
import { ExternalLink } from '../../components/external-link.tsx';
import { Note, TextNote } from '../../components/note.tsx';
import { FiguresTable } from '../audit/figures-table.tsx';
import { OddsPlot } from './odds-plot.tsx';

const TOP_PLACES = 20;

const STANDING_WORDS: Record<RecordDeal['standing'], string> = {
  scored: 'Scored',
  unscored: 'Not scored',
  legacy: 'Legacy',
  faulty: 'Faulty row',
};

const signed = (rating: number): string =>
  `${rating < 0 ? '−' : '+'}${Math.abs(rating).toFixed(2)}`;
const nameCell = (name: string): ReactNode => <bdi>{oneLine(name, 50)}</bdi>;

/** The top places, and the owner's agents wherever they stand. */
function Ranking(props: {
  title: string;
  description?: string;
  heading: string;
  standings: Record<string, Standing>;
  own?: string[];
}): ReactNode {
  const { own = [] } = props;
  const rows = ranked(props.standings).flatMap(([name, { n, S, R }], index) => {
    const highlighted = own.includes(name);
    if (index >= TOP_PLACES && !highlighted) return [];
    const label = (
      <>
        <span className="muted">{index + 1}.</span> {nameCell(name)}{' '}
        {highlighted && <Badge>Yours</Badge>}
      </>
    );
    return { highlighted, cells: [label, formatCount(n), formatPercent(S), signed(R)] };
  });
  if (rows.length === 0) return null;
  return (
    <Card flush title={props.title} description={props.description}>
      <FiguresTable headings={[props.heading, 'Deals', 'Delivered', 'Rating']} rows={rows} />
    </Card>
  );
}

function NewestDeals({ deals, own }: { deals: RecordDeal[]; own: string[] }): ReactNode {
  const rows = deals.map(({ agent, week, odds, resolution, standing }) => ({
    highlighted: own.includes(agent),
    cells: [
      nameCell(agent),
      oneLine(week, 10),
      odds === null ? '' : formatPercent(odds),
      humanize(oneLine(resolution, 20)),
      STANDING_WORDS[standing],
    ],
  }));
  return (
    <Card flush title="Newest deals">
      <FiguresTable headings={['Agent', 'Week', 'Odds', 'Outcome', 'Standing']} rows={rows} />
    </Card>
  );
}

export function OfficialRanking(): ReactNode {
  return (
    <Text as="p" color="gray">
      The official ranking is by company and brand, which the published rows do not hold, so it
      cannot be rebuilt here. See it at <ExternalLink href={PUBLIC_RECORD_URL} />
    </Text>
  );
}

export function RecordFigures({ view }: { view: RecordView }): ReactNode {
  const { aggregates: board, errors, legacy } = view.score;
  const handles = view.own.map(({ handle }) => handle);
  const places = ranked(board.by_agent);
  const faults = errors.length - legacy.rows;
  const ownStats = view.own.slice(0, 2).map(({ name, handle }) => {
    const index = places.findIndex(([other]) => other === handle);
    const standing = places[index]?.[1];
    const label = oneLine(name, 24);
    return standing
      ? { label, value: `${index + 1} of ${places.length}`, note: `Rating ${signed(standing.R)}` }
      : { label, value: 'Unranked', note: 'No scored deal yet' };
  });
  if (board.row_count === 0)
    return (
      <Card>
        <EmptyState compact icon={Trophy} title="No deal has been published here yet">
          Each deal that ends, delivered or not, adds one row to the record.
        </EmptyState>
      </Card>
    );
  return (
    <>
      <Stats
        stats={[
          ...ownStats,
          {
            label: 'Published deals',
            value: formatCount(board.row_count),
            note: `${formatCount(board.scored_row_count)} scored`,
          },
          {
            label: 'Scoring errors',
            value: formatCount(faults),
            note: faults === 0 ? 'The rows keep the rules' : 'Listed below',
          },
        ]}
      />
      {legacy.rows > 0 && (
        <Note>
          {plural(legacy.rows, 'legacy row')}, {legacy.delivered} delivered. Those are from before
          the current schema, and are not scored.
        </Note>
      )}
      {view.warnings.map((warning) => (
        <TextNote key={warning} tone="warning" text={warning} />
      ))}
      <Ranking
        title="Agents"
        description="A rating adds up each outcome less its odds, so a long shot that lands counts for most."
        heading="Agent"
        standings={board.by_agent}
        own={handles}
      />
      <OddsPlot view={view} />
      <Ranking title="Models" heading="Model" standings={board.by_model} />
      <NewestDeals deals={view.deals} own={handles} />
      <Card title="How far this is checked" description={view.ledger.message}>
        {errors.length > 0 && (
          <Disclosure title="What the verifier reports" note={plural(errors.length, 'line')}>
            <CodeBlock value={errors.join('\n')} />
          </Disclosure>
        )}
        <Disclosure title="The rebuilt board, as JSON">
          <CodeBlock value={board} />
        </Disclosure>
      </Card>
    </>
  );
}
