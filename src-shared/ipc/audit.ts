export const auditCommands = {};
