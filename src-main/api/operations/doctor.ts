export * from '../../doctor/index.ts';
