import { DropdownMenu, Grid } from '@radix-ui/themes';
import { type ReactNode, useState } from 'react';
import { oneLine } from '../../../src-shared/format.ts';
import type { SetupField } from '../../../src-shared/onboarding.ts';
import type { ModelList, RailCard, RailDetection } from '../../../src-shared/rails.ts';
import type { RailChoice } from '../../../src-shared/settings.ts';
import { GrayButton } from '../../components/buttons.tsx';
import { openLink } from '../../components/external-link.tsx';
import { call } from '../../lib/ipc.ts';
import { type Query, useLoad } from '../../lib/use-query.ts';
import { Input, type InputProps, QuietButton } from '../../components/inputs.tsx';

export interface RailFormProps {
  agentId?: string;
  /** The place of the fallback that the form is about, if not the first model. */
  fallback?: number;
  choice: RailChoice;
  onChange(change: RailChoice): void;
  /** What the owner has just pasted. A saved key never comes back. */
  apiKey: string;
  onApiKey(key: string): void;
  hasSavedKey?: boolean;
  problemOf?(field: SetupField): string | undefined;
}

/** A list that is fetched when it is opened. */
function Suggestions(props: {
  label: string;
  load(): Promise<ModelList>;
  onChoose(value: string): void;
}): ReactNode {
  const [opening, setOpening] = useState<string | null>(null);
  const { data, problem } = useLoad(opening, () => props.load());
  const trouble = (problem ?? data?.problem)?.message;
  const instead = trouble ?? (data ? 'There is no list to choose from. Type the name.' : 'Asking…');
  return (
    <DropdownMenu.Root onOpenChange={(open) => open && setOpening(crypto.randomUUID())}>
      <DropdownMenu.Trigger>
        <GrayButton type="button" aria-label={props.label}>
          Choose <DropdownMenu.TriggerIcon />
        </GrayButton>
      </DropdownMenu.Trigger>
      <DropdownMenu.Content align="end" style={{ maxWidth: 420 }}>
        {data?.models.map((name) => (
          <DropdownMenu.Item key={name} onSelect={() => props.onChoose(name)}>
            {oneLine(name, 60)}
          </DropdownMenu.Item>
        ))}
        {!data?.models.length && (
          <DropdownMenu.Label style={{ height: 'auto' }}>
            {oneLine(instead, 300)}
          </DropdownMenu.Label>
        )}
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}

function keyHint(
  { hasSavedKey, apiKey, choice }: RailFormProps,
  detection?: RailDetection,
): string {
  if (hasSavedKey) return 'A key is saved and is never shown again. Paste a new one to replace it.';
  if (choice.modelUrl) return 'Leave it empty if the server asks for none.';
  const isInEnvironment = !apiKey && detection?.access === 'key' && detection.next === 'test';
  return isInEnvironment
    ? detection.detail
    : 'It stays on this computer, and the model never sees it.';
}

export function RailFields(
  props: RailFormProps & { card: RailCard; query: Query<RailDetection> },
): ReactNode {
  const { card, choice, agentId, apiKey } = props;
  const { data: detection, problem } = props.query;
  const { rail, helpUrl } = card;
  const bind = (field: keyof RailChoice): Pick<InputProps, 'value' | 'onChange' | 'problem'> => ({
    value: choice[field],
    onChange: (value) => props.onChange({ [field]: value }),
    problem: props.problemOf?.(field),
  });
  const listModels = (): Promise<ModelList> =>
    call('rail.models', { agentId, fallback: props.fallback, choice, key: apiKey });
  const profiles = detection?.profiles ?? [];

  return (
    <>
      {rail === 'external' && (
        <Input
          {...bind('command')}
          label="Command"
          placeholder="ollama run llama3"
          hint={
            problem?.message ??
            (choice.command
              ? detection?.detail
              : 'It is given the prompt as its input, and runs with your rights.')
          }
        />
      )}
      {rail === 'bedrock' && (
        <Grid columns="2" gap="3">
          <Input {...bind('region')} label="Region" placeholder="us-west-2" />
          <Input
            {...bind('profile')}
            label="AWS profile"
            optional
            action={
              profiles.length > 0 && (
                <Suggestions
                  label="Choose a profile"
                  load={() => Promise.resolve({ models: profiles })}
                  onChoose={(profile) => props.onChange({ profile })}
                />
              )
            }
          />
        </Grid>
      )}
      {card.key && (
        <Input
          secret
          label="API key"
          optional={rail === 'bedrock' || Boolean(choice.modelUrl)}
          placeholder={props.hasSavedKey ? 'Saved' : undefined}
          hint={
            rail === 'bedrock' && !props.hasSavedKey ? detection?.detail : keyHint(props, detection)
          }
          value={apiKey}
          onChange={(key) => props.onApiKey(key)}
          problem={props.problemOf?.('apiKey')}
          action={helpUrl && <QuietButton onClick={() => openLink(helpUrl)}>Get a key</QuietButton>}
        />
      )}
      {(rail === 'openai' || choice.modelUrl !== undefined) && (
        <Input
          {...bind('modelUrl')}
          label="Server address"
          optional
          placeholder="Only for a compatible server, such as http://localhost:11434/v1"
          hint={
            choice.modelUrl
              ? 'A step needs a large window. With Ollama, set OLLAMA_CONTEXT_LENGTH=64000.'
              : undefined
          }
        />
      )}
      <Input
        {...bind('model')}
        label="Model"
        optional={!card.needsModel}
        placeholder={
          card.defaultModel ??
          (card.access === 'subscription' ? 'Your plan’s usual model' : undefined)
        }
        action={
          rail !== 'external' && (
            <Suggestions
              label="Choose a model"
              load={listModels}
              onChoose={(model) => props.onChange({ model })}
            />
          )
        }
      />
    </>
  );
}
