/** The model never finishes this want's step. */
export const LONG_WANT = 'Catalogue every piano in town';

/** The worker's pause on the Practice Bench after a poll that was not held. */
export const POLL_PAUSE_MS = 200;
