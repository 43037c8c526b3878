export { DealBook } from './deals/deal-book.ts';
export { type DispatchRow, DispatchRows } from './dispatch/dispatch-rows.ts';
export { LoopGuard } from './dispatch/loop-guard.ts';
export { knownLine } from './market-state.ts';
export { Market, type WatchOptions } from './market.ts';
export { addNote, ownerNotes } from './deals/owner-notes.ts';
export { decideReview } from './review/reviews.ts';
