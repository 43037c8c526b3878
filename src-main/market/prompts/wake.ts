export const NEWS_FROM_THE_BENCH =
  'Something changed on the bench while you waited, such as a message from the person. Your input is from before the wait, so read the current state before you act.';
