// What every runtime is given: the same goal, the same tool and the same replies.
export const GOAL = 'Call the tool until you are told to stop.';
export const TOOL = { name: 'noop', description: 'Does nothing.' };
export const LAST_WORDS = 'Done.';
export const TOKENS = { input: 100, output: 10 };

export function createScript(steps) {
  let replies = 0;
  let toolRuns = 0;
  return {
    /** The model's next call, or undefined when it is time for its last words. */
    nextCall: () =>
      ++replies <= steps ? { id: `call-${replies}`, args: { n: replies } } : undefined,
    runTool({ n }) {
      toolRuns += 1;
      return { echoed: n };
    },
    isPlayedOut: () => toolRuns === steps && replies === steps + 1,
  };
}
