export { backUpAgent, checkPassphrase, previewBackup, restoreAgent } from './backup.ts';
export { backUpForMove } from './move.ts';
