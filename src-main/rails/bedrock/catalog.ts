import {
  BedrockClient,
  type InferenceProfileSummary,
  ListFoundationModelsCommand,
  paginateListInferenceProfiles,
} from '@aws-sdk/client-bedrock';
import type { RailContext } from '../rail-context.ts';
import { callAws } from './aws.ts';

export interface BedrockModel {
  modelId: string;
  provider: string;
  /** Active, and made to write text. */
  suitable: boolean;
  /** The ids to call it by: its own if that works on demand, then its inference profiles. */
  identifiers: string[];
}

const NOT_FOR_CHAT = /embed|image|video|audio|rerank|guard/;

export function listBedrockModels(
  context: RailContext,
  signal?: AbortSignal,
): Promise<BedrockModel[]> {
  return callAws(context, BedrockClient, signal, async (client, options) => {
    const { modelSummaries = [] } = await client.send(new ListFoundationModelsCommand(), options);
    const profiles: InferenceProfileSummary[] = [];
    for await (const page of paginateListInferenceProfiles({ client }, {}, options))
      profiles.push(...(page.inferenceProfileSummaries ?? []));

    return modelSummaries.map(({ modelId = '', providerName = 'Unknown', ...model }) => {
      const viaProfile = profiles
        .filter(({ models }) => models?.some(({ modelArn }) => modelArn?.endsWith(`/${modelId}`)))
        .flatMap(({ inferenceProfileId }) => inferenceProfileId ?? [])
        .sort((a, b) => Number(b.startsWith('us.')) - Number(a.startsWith('us.')));
      const onDemand = model.inferenceTypesSupported?.includes('ON_DEMAND');
      return {
        modelId,
        provider: providerName,
        suitable:
          model.modelLifecycle?.status === 'ACTIVE' &&
          model.outputModalities?.includes('TEXT') === true &&
          !NOT_FOR_CHAT.test(modelId),
        identifiers: onDemand ? [modelId, ...viaProfile] : viaProfile,
      };
    });
  });
}
