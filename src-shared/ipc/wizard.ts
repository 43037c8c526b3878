export const wizardCommands = {};
