export const learning = ``;
