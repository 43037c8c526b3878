export * from '../../doctor/module-check.ts';
