export * from '../../audit/audit.ts';
