export const MAY_HAVE_LANDED =
  'The connection dropped while this reply was being sent, and it was not sent again. It may be awaiting approval: read the step before you write it anew.';

export const NOT_THIS_DEALS = 'This deal has no such thread. email.list gives the ids of its own.';
