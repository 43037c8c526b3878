import type { ReactNode } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import { formatCount, formatDate, formatUsd } from '../../../src-shared/format.ts';
import type { DayFigures } from '../../../src-shared/ipc/overview.ts';
import { Card } from '../../components/card.tsx';
import { axisProps, gridProps, tooltipProps } from '../../components/chart.ts';
import { ExportCsvButton } from '../audit/export-csv-button.tsx';

interface Series {
  name: string;
  color: string;
  of(day: DayFigures): number;
}

const DOLLARS: Series = { name: 'Spent', color: 'var(--iris-9)', of: (day) => day.spend.usd };
const TOKENS: Series = {
  name: 'Tokens',
  color: 'var(--iris-9)',
  of: ({ spend }) => spend.inputTokens + spend.outputTokens,
};
const DELIVERED: Series = { name: 'delivered', color: 'var(--iris-9)', of: (day) => day.delivered };
const FAILED: Series = { name: 'not delivered', color: 'var(--gray-8)', of: (day) => day.failed };

function total(days: DayFigures[], series: Series): number {
  return days.reduce((sum, day) => sum + series.of(day), 0);
}

function DayBars(props: {
  label: string;
  empty: string;
  days: DayFigures[];
  series: Series[];
  dollars?: boolean;
}): ReactNode {
  const { days, series } = props;
  if (series.every((one) => total(days, one) === 0))
    return <div className="chart chart-empty">{props.empty}</div>;
  const format = (value: unknown): string =>
    (props.dollars ? formatUsd : formatCount)(Number(value));
  const data = days.map((day) => ({
    day: formatDate(day.start),
    ...Object.fromEntries(series.map(({ name, of }) => [name, of(day)])),
  }));
  return (
    <BarChart
      responsive
      className="chart"
      width="100%"
      height={140}
      data={data}
      aria-label={props.label}
      margin={{ top: 8, right: 8 }}
    >
      <CartesianGrid {...gridProps} />
      <XAxis {...axisProps} dataKey="day" height={20} minTickGap={28} />
      <YAxis
        {...axisProps}
        width="auto"
        tickCount={3}
        allowDecimals={props.dollars ?? false}
        tickFormatter={format}
      />
      <Tooltip {...tooltipProps} formatter={format} />
      {series.map(({ name, color }) => (
        <Bar
          key={name}
          dataKey={name}
          stackId="day"
          fill={color}
          radius={2}
          maxBarSize={18}
          isAnimationActive={false}
        />
      ))}
    </BarChart>
  );
}

export default function Charts(props: {
  agentId: string;
  days: DayFigures[];
  outcomes: boolean;
}): ReactNode {
  const { days } = props;
  // A rail with no price is charted in tokens.
  const dollars = total(days, DOLLARS) > 0 || total(days, TOKENS) === 0;
  const estimate = days.some(({ spend }) => spend.estimated || spend.guessedUsd) ? '≈ ' : '';
  const spent = dollars
    ? estimate + formatUsd(total(days, DOLLARS))
    : `${formatCount(total(days, TOKENS))} tokens`;
  const legend = [DELIVERED, FAILED].map((series) => (
    <span key={series.name} style={{ marginRight: 12 }}>
      <span className="chart-key" style={{ background: series.color }} />
      {total(days, series)} {series.name}
    </span>
  ));
  return (
    <>
      <Card
        title="Spend"
        description={`${spent} in ${days.length} days`}
        actions={<ExportCsvButton agentId={props.agentId} table="spend" />}
      >
        <DayBars
          label="Spend by day"
          empty="Nothing spent yet"
          days={days}
          series={[dollars ? DOLLARS : TOKENS]}
          dollars={dollars}
        />
      </Card>
      {props.outcomes && (
        <Card title="Outcomes" description={legend}>
          <DayBars
            label="Deals ended by day"
            empty="No deal has ended lately"
            days={days}
            series={[DELIVERED, FAILED]}
          />
        </Card>
      )}
    </>
  );
}
