export * from '../../audit/traces/index.ts';
