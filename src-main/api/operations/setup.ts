export { asChoice } from '../../config/tidy.ts';
export * from '../../setup/index.ts';
