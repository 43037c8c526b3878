export { isTokenFault } from './given-token.ts';
export { proveSecretStore } from './prove-store.ts';
export { readSetupRecord, updateSetupRecord } from './record.ts';
export { answersOf } from './settings.ts';
export type { SetupProgress } from './checks.ts';
export { createPracticeAgent, goLiveAnswers, replaceToken, Setup } from './setup.ts';
export { alreadyAnAgent } from './stage.ts';
export { Wizard } from './wizard.ts';
