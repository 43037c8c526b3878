import { sha256 } from '../../../../src-main/runtime/event-hash.ts';

/** The same seed gives the same draws. */
export function dice(seed: string) {
  let draws = 0;
  const share = () => parseInt(sha256(`${seed}:${(draws += 1)}`).slice(0, 8), 16) / 2 ** 32;
  const between = (least: number, most: number) => least + Math.floor(share() * (most - least + 1));
  return {
    between,
    chance: (odds: number) => share() < odds,
    oneOf: <Choice>(choices: readonly Choice[]) => choices[between(0, choices.length - 1)]!,
  };
}

export type Dice = ReturnType<typeof dice>;
