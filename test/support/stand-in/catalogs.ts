// What the vendors say about their models and the caller, by path.

const bedrockModel = (modelId: string, providerName: string, how: string, output = 'TEXT') => ({
  modelId,
  modelArn: `arn:aws:bedrock:us-west-2::foundation-model/${modelId}`,
  providerName,
  outputModalities: [output],
  inferenceTypesSupported: [how],
  modelLifecycle: { status: 'ACTIVE' },
});

const opus = bedrockModel('anthropic.claude-opus-4-8', 'Anthropic', 'INFERENCE_PROFILE');

export const CATALOGS: Record<string, unknown> = {
  '/v1/models': {
    data: ['stand-in-large', 'stand-in-small'].map((id) => ({ id, created: 1 })),
    has_more: false,
  },
  '/foundation-models': {
    modelSummaries: [
      bedrockModel('amazon.titan-embed-text-v2:0', 'Amazon', 'ON_DEMAND', 'EMBEDDING'),
      bedrockModel('amazon.nova-micro-v1:0', 'Amazon', 'ON_DEMAND'),
      bedrockModel('amazon.nova-pro-v1:0', 'Amazon', 'ON_DEMAND'),
      opus,
    ],
  },
  '/inference-profiles': {
    inferenceProfileSummaries: ['global', 'us'].map((area) => ({
      inferenceProfileId: `${area}.${opus.modelId}`,
      models: [{ modelArn: opus.modelArn }],
    })),
  },
  '/':
    '<GetCallerIdentityResponse><GetCallerIdentityResult><Arn>arn:aws:iam::123456789012:user/test</Arn>' +
    '<Account>123456789012</Account></GetCallerIdentityResult></GetCallerIdentityResponse>',
};
