export { Refusal } from './decision.ts';
export {
  blockPattern,
  type Guard,
  type GuardOptions,
  type GuardVerdict,
  inputGuard,
  maxLength,
  outputGuard,
} from './guards.ts';
export { escapeBraces, injectContext } from './inject-context.ts';
export { lock } from './lock.ts';
export { maxCalls } from './max-calls.ts';
export { personalData, type PersonalDataKind, type PersonalDataOptions } from './personal-data.ts';
export { retry, RetryError, type RetryOptions } from './retry.ts';
export { timeout } from './timeout.ts';
export { postVerifier, preVerifier, type Verdict, type VerifierOptions } from './verifiers.ts';
