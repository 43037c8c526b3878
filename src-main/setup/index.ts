export { isTokenFault } from './given-token.ts';
export { proveSecretStore } from './prove-store.ts';
export { answersOf } from './settings.ts';
export {
  alreadyAnAgent,
  createPracticeAgent,
  goLiveAnswers,
  replaceToken,
  Setup,
  type SetupProgress,
} from './setup.ts';
export { Wizard } from './wizard.ts';
