export const settingsCommands = {};
