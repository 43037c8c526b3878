const GATE = { gain: 0.02, window: 5, target: 0.5, drop: 0.15 } as const;

export interface Firing {
  condition: 'stall' | 'regression';
  value: number;
  threshold: number;
}

/** The trajectory gate: fires where a series stays low without gaining, or falls from its peak. */
export function gateFirings(series: readonly number[]): Firing[] {
  const firings: Firing[] = [];
  let peak = -Infinity;
  let sinceGain = 0;
  for (const value of series) {
    if (value >= peak + GATE.gain) {
      peak = value;
      sinceGain = 0;
      continue;
    }
    sinceGain += 1;
    const stalled = sinceGain >= GATE.window && peak < GATE.target;
    const fell = value < peak - GATE.drop;
    if (stalled) firings.push({ condition: 'stall', value, threshold: GATE.target });
    if (fell) firings.push({ condition: 'regression', value, threshold: peak - GATE.drop });
    if (stalled || fell) sinceGain = 0;
  }
  return firings;
}
