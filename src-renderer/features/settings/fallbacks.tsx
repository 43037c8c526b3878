import { Badge } from '@radix-ui/themes';
import { type ReactNode, useState } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import { BRAND_MAX_LENGTH, suggestBrand } from '../../../src-shared/brands.ts';
import { MOST_FALLBACKS } from '../../../src-shared/config.ts';
import { cardOf } from '../../../src-shared/onboarding.ts';
import type { FallbackView, RailChoice } from '../../../src-shared/settings.ts';
import { Card, Row } from '../../components/card.tsx';
import { Input, QuietButton } from '../../components/inputs.tsx';
import { ProblemNote } from '../../components/note.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call } from '../../lib/ipc.ts';
import { useQuery } from '../../lib/use-query.ts';
import { RailForm } from '../rail/rail-form.tsx';
import { FormDialog } from './form-dialog.tsx';
import { RowMenu } from './row-menu.tsx';

function FallbackDialog(props: {
  agent: AgentSummary;
  ownBrand: string | null;
  place: number;
  saved: FallbackView | undefined;
  onClose(): void;
}): ReactNode {
  const { agent, ownBrand, place, saved } = props;
  const [choice, setChoice] = useState<RailChoice>(saved?.choice ?? {});
  const [key, setKey] = useState('');
  const [brand, setBrand] = useState(saved?.brand ?? '');
  const isSameServer =
    choice.rail === saved?.choice.rail && choice.modelUrl === saved?.choice.modelUrl;
  const asksBrand = agent.bench !== 'standalone' && choice.rail && !suggestBrand(choice.model);
  return (
    <FormDialog
      wide
      title={saved ? 'Change the fallback' : 'Add a fallback'}
      description="Its calls count against the same caps. A key is billed by its vendor."
      save={() =>
        call('rail.saveFallback', {
          agentId: agent.id,
          place,
          choice,
          key,
          brand: asksBrand ? brand : undefined,
        })
      }
      onClose={() => props.onClose()}
    >
      <RailForm
        agentId={agent.id}
        fallback={place}
        choice={choice}
        onChange={(change) => setChoice({ ...choice, ...change })}
        apiKey={key}
        onApiKey={setKey}
        hasSavedKey={isSameServer && saved?.hasSavedKey}
      />
      {asksBrand && (
        <Input
          label="Brand"
          optional
          maxLength={BRAND_MAX_LENGTH}
          value={brand}
          onChange={setBrand}
          hint={`The bench ranks a brand, so it works on deals only if it is ${ownBrand ?? 'the first model’s'} too.`}
        />
      )}
    </FormDialog>
  );
}

function howReached({ rail, modelUrl }: RailChoice): string {
  return URL.parse(modelUrl ?? '')?.host ?? cardOf(rail)?.title ?? 'A module of your own';
}

export function Fallbacks({ agent }: { agent: AgentSummary }): ReactNode {
  const agentId = agent.id;
  const { data, problem, refresh } = useQuery('rail.fallbacks', { agentId }, { refreshOn: [] });
  const { models = [], brand = null } = data ?? {};
  const [editing, setEditing] = useState<number>();
  const all = models.map((_model, place) => place);
  const order = (places: number[]): Promise<unknown> =>
    call('rail.orderFallbacks', { agentId, places }).finally(refresh);
  return (
    <>
      <Card
        flush
        title="Fallback models"
        description="When the first model is at its usage limit, signed out or long down, owed work goes on with the next."
        actions={
          data &&
          models.length < MOST_FALLBACKS && (
            <QuietButton onClick={() => setEditing(models.length)}>Add fallback</QuietButton>
          )
        }
      >
        {models.length > 0 &&
          models.map(({ name, choice, doesBenchWork }, place) => (
            <Row
              key={place}
              title={<StrangerText text={name} lines={1} />}
              description={howReached(choice)}
            >
              {agent.bench !== 'standalone' && (
                <Badge color={doesBenchWork ? undefined : 'gray'}>
                  {doesBenchWork ? 'Deals and goals' : 'Goals only: not its brand'}
                </Badge>
              )}
              <RowMenu
                name={name}
                consequence="The agent no longer falls back to it, and a key that you pasted for it is deleted."
                onEdit={choice.rail && (() => setEditing(place))}
                moveUp={
                  place > 0 ? () => order(all.toSpliced(place - 1, 2, place, place - 1)) : undefined
                }
                remove={() => order(all.toSpliced(place, 1))}
              />
            </Row>
          ))}
      </Card>
      <ProblemNote problem={problem} />
      {editing !== undefined && (
        <FallbackDialog
          agent={agent}
          ownBrand={brand}
          place={editing}
          saved={models[editing]}
          onClose={() => {
            setEditing(undefined);
            refresh();
          }}
        />
      )}
    </>
  );
}
