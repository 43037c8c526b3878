const WRAP_UP =
  'Finish now with what you have, or save your notes if you have a tool for that and cannot finish.';

export function callsNearlyOut(left: number): string {
  const count = left === 1 ? 'Your next reply is your last' : `You have ${left} replies left`;
  return `${count} before this run is stopped. ${WRAP_UP}`;
}

export function timeNearlyOut(ms: number): string {
  const time =
    ms >= 120_000
      ? `${Math.floor(ms / 60_000)} minutes`
      : `${Math.max(0, Math.floor(ms / 1000))} seconds`;
  return `You have about ${time} left before this run is stopped. ${WRAP_UP}`;
}
