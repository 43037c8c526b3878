export { joinCommandLine, splitCommandLine } from '../onboarding/config/command-line.ts';
export { dataDirectoryOf, loadAgentConfig, resolveConfigPath } from '../onboarding/config/load.ts';
export { saveAgentConfig, type ConfigChanges } from '../onboarding/config/save.ts';
export { asChoice } from '../onboarding/config/tidy.ts';
