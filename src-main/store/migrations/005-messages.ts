export const messages = `
-- Whether anyone has written to a run is asked at every turn, and must not read the whole run.
CREATE INDEX messages_by_run ON events (run, run_seq)
  WHERE kind = 'human.message' OR kind = 'operator.message';
`;
