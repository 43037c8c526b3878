export const context = ``;
