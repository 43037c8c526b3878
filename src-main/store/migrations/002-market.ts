export const market = ``;
