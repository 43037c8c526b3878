export { joinCommandLine, splitCommandLine } from '../config/command-line.ts';
export { dataDirectoryOf, loadAgentConfig, resolveConfigPath } from '../config/load.ts';
export { saveAgentConfig, type ConfigChanges } from '../config/save.ts';
export { asChoice } from '../config/tidy.ts';
