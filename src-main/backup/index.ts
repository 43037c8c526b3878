export { backUpAgent, checkPassphrase, previewBackup, restoreAgent } from './backup.ts';
