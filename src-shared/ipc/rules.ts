export const rulesCommands = {};
