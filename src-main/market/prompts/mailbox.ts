export const MAY_HAVE_LANDED =
  'The connection dropped the first time this reply was sent, so the bench may be refusing a copy. Read the step before you write it again.';
