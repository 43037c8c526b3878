/** The model's turn, for a vendor that wants one between tool results and a person's words. */
export const BETWEEN_RESULTS_AND_TEXT = 'I have the results.';

export function pictureFrom(tool: string, callId: string): string {
  return `This picture is part of the result of ${tool} (call ${callId}):`;
}
