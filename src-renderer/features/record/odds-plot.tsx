import type { ReactNode } from 'react';
import {
  CartesianGrid,
  ReferenceLine,
  Scatter,
  ScatterChart,
  Tooltip,
  XAxis,
  YAxis,
  ZAxis,
} from 'recharts';
import type { RecordView } from '../../../src-shared/audit-record.ts';
import { formatPercent, oneLine } from '../../../src-shared/format.ts';
import { Card } from '../../components/card.tsx';
import { axisProps, gridProps, tooltipProps } from '../../components/chart.ts';

const OWN_MARKS = [
  { shape: 'diamond', sign: '◆' },
  { shape: 'triangle', sign: '▲' },
  { shape: 'square', sign: '■' },
  { shape: 'star', sign: '★' },
] as const;

const shareAxis = {
  ...axisProps,
  type: 'number' as const,
  domain: [0, 1],
  ticks: [0, 0.25, 0.5, 0.75, 1],
  tickFormatter: formatPercent,
};
const axisLabel = { fill: 'var(--gray-11)', fontSize: 11 };

export function OddsPlot({ view }: { view: RecordView }): ReactNode {
  const own = view.own.filter(({ odds }) => odds.length > 0);
  const series = [
    {
      name: 'All agents, by the odds frozen at signing',
      odds: view.odds,
      color: 'var(--gray-9)',
      shape: 'circle' as const,
      sign: '●',
    },
    ...OWN_MARKS.flatMap((mark, index) => {
      const agent = own[index];
      return agent
        ? {
            ...mark,
            name: `${oneLine(agent.name, 40)}, by the odds it stated`,
            odds: agent.odds,
            color: 'var(--accent-9)',
          }
        : [];
    }),
  ];
  if (series.every(({ odds }) => odds.length === 0)) return null;
  const mostDeals = Math.max(...series.flatMap(({ odds }) => odds.map(({ deals }) => deals)));
  return (
    <Card
      title="Stated odds against outcomes"
      description="Honest odds lie on the dashed line; below it, more was promised than delivered. A larger mark stands for more deals."
    >
      <ScatterChart
        responsive
        width="100%"
        height={240}
        aria-label="Stated odds against the share delivered"
        margin={{ top: 12, right: 20 }}
      >
        <CartesianGrid {...gridProps} />
        <XAxis
          {...shareAxis}
          dataKey="odds"
          name="Odds"
          height={42}
          tickMargin={8}
          label={{ ...axisLabel, value: 'Odds', position: 'insideBottom' }}
        />
        <YAxis
          {...shareAxis}
          dataKey="delivered"
          name="Delivered"
          label={{ ...axisLabel, value: 'Delivered', angle: -90, position: 'insideLeft' }}
        />
        <ZAxis dataKey="deals" name="Deals" domain={[0, mostDeals]} range={[50, 220]} />
        <ReferenceLine
          segment={[
            { x: 0, y: 0 },
            { x: 1, y: 1 },
          ]}
          stroke="var(--gray-8)"
          strokeDasharray="4 4"
        />
        <Tooltip
          {...tooltipProps}
          cursor={false}
          formatter={(value, name) => (name === 'Deals' ? value : formatPercent(Number(value)))}
        />
        {series.map(({ name, odds, color, shape }, index) => (
          <Scatter
            key={index}
            name={name}
            data={odds}
            fill={color}
            fillOpacity={0.85}
            shape={shape}
            isAnimationActive={false}
          />
        ))}
      </ScatterChart>
      <div className="muted">
        {series.map(({ name, color, sign }, index) => (
          <span key={index} style={{ marginRight: 16 }}>
            <span aria-hidden style={{ color }}>
              {sign}
            </span>{' '}
            {name}
          </span>
        ))}
      </div>
    </Card>
  );
}
