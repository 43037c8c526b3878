export * from '../../audit/record/open-record.ts';
