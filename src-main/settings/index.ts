export { draftOf, saveRail } from './change-rail.ts';
export { fallbackDraft, orderFallbacks, readFallbacks, saveFallback } from './fallbacks.ts';
export {
  removeGrant,
  removeServer,
  saveGrant,
  saveServer,
  switchServer,
  tryServer,
} from './connections.ts';
export { createRailSetup, type RailSetup } from './rail-setup.ts';
export { savedByDeals, settleSaved } from './saved-by-deals.ts';
export { applyChanges, changeSettings, readSettings, savedKeys, saveSecret } from './settings.ts';
