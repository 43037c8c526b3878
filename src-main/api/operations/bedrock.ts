export * from '../../settings/bedrock.ts';
