// Props that give every recharts chart the same quiet look.
export const axisProps = {
  axisLine: false,
  tickLine: false,
  tick: { fill: 'var(--gray-11)', fontSize: 11 },
} as const;

export const gridProps = { vertical: false, stroke: 'var(--line)' } as const;

export const tooltipProps = {
  isAnimationActive: false,
  cursor: { fill: 'var(--gray-a3)' },
  itemStyle: { color: 'var(--gray-12)', padding: 0 },
  labelStyle: { color: 'var(--gray-11)' },
  separator: ': ',
  contentStyle: {
    padding: '6px 10px',
    border: 0,
    borderRadius: 6,
    background: 'var(--color-panel-solid)',
    boxShadow: 'var(--shadow-4)',
    fontSize: 12,
  },
} as const;
