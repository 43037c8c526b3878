export const CANARY_GOAL =
  'Save a checkpoint recording the number 42, then complete with that number. This is a test of your connection: do nothing else.';
