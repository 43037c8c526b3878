import { setTimeout as delay } from 'node:timers/promises';
import { say } from '../../../scripts/toolchain/shell.js';

/** By nearest rank. */
export function percentile(values, rank) {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * rank) / 100) - 1];
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function mapValues(object, change) {
  return Object.fromEntries(
    Object.entries(object).map(([key, value]) => [key, change(value, key)]),
  );
}

/** The median of one field of each contestant's samples. */
export function medians(samples, field) {
  return mapValues(samples, (own) => median(own.map((sample) => sample[field])));
}

/** Gives each contestant one turn a round, so that a slow spell of the machine falls on all. */
export async function interleave(rounds, contestants) {
  const samples = mapValues(contestants, () => []);
  const names = Object.keys(contestants);
  for (let round = 1; round <= rounds; round++) {
    say(`Round ${round} of ${rounds}: ${names.join(', ')}`);
    for (const name of round % 2 ? names : names.toReversed())
      samples[name].push(await contestants[name]());
  }
  return samples;
}

/** Milliseconds on a clock that all processes of a machine share. */
export function now() {
  return Number(process.hrtime.bigint()) / 1e6;
}

/** Resolves with the first truthy answer, and fails if `what` takes too long. */
export async function until(what, look, { seconds = 60, everyMs = 10 } = {}) {
  for (const deadline = now() + seconds * 1000; now() < deadline; await delay(everyMs)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`Waited ${seconds} s in vain for ${what}.`);
}
