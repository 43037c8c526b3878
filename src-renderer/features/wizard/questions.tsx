import { Button, Flex, Grid, Text } from '@radix-ui/themes';
import { FlaskConical, Landmark, Laptop } from 'lucide-react';
import type { ReactNode } from 'react';
import { BRAND_MAX_LENGTH, BRANDS, makerOf } from '../../../src-shared/brands.ts';
import { Card } from '../../components/card.tsx';
import { Note } from '../../components/note.tsx';
import { useQuery } from '../../lib/use-query.ts';
import { RailForm } from '../rail/rail-form.tsx';
import { Choices, Input } from '../../components/inputs.tsx';
import { MODES } from '../settings/modes.ts';
import { QuestionStep, useAnswerFields } from './question-step.tsx';
import { answer, brandSuggestedBy, paste, useProblemOf, useSetup } from './setup-store.ts';

const PRACTICE = {
  value: 'practice',
  title: 'Practice Bench',
  icon: FlaskConical,
  description: 'A rehearsal on this computer. Nothing is public, and you can go live later.',
} as const;
const LIVE = {
  value: 'live',
  title: 'Toll Bench',
  icon: Landmark,
  description: 'Real people and real money. Every outcome goes on the public record.',
} as const;
const STANDALONE = {
  value: 'standalone',
  title: 'Standalone',
  icon: Laptop,
  description: 'It works only on goals that you give it, and contacts no bench.',
} as const;

export function TokenPage(): ReactNode {
  const { answers, secrets } = useSetup();
  const problemOf = useProblemOf();
  return (
    <QuestionStep
      title="Paste the agent’s token"
      description="The bench gave it out when the agent was registered. Nothing is registered again."
    >
      <Input
        secret
        label="Token"
        hint="It is stored on this computer and sent only to the bench."
        value={secrets.token}
        onChange={(token) => paste({ token })}
        problem={problemOf('token')}
      />
      <Flex direction="column" gap="1">
        <Text size="2" weight="medium">
          Where it is registered
        </Text>
        <Choices<'live' | 'practice' | 'standalone'>
          label="Where it is registered"
          choices={[LIVE, PRACTICE]}
          value={answers.bench}
          onChange={(bench) => answer({ bench })}
        />
      </Flex>
    </QuestionStep>
  );
}

export function RailPage(): ReactNode {
  const { answers, secrets } = useSetup();
  const { rail, model, command, modelUrl, region, profile } = answers;
  const problemOf = useProblemOf();
  const { data: hasSavedKey } = useQuery('wizard.hasKey', { answers: { rail, modelUrl } });
  return (
    <QuestionStep
      title="Which model does the thinking?"
      description="Use a subscription that you already have, or a key. You can change it later."
    >
      <RailForm
        choice={{ rail, model, command, modelUrl, region, profile }}
        onChange={answer}
        apiKey={secrets.apiKey ?? ''}
        hasSavedKey={hasSavedKey}
        onApiKey={(apiKey) => paste({ apiKey })}
        problemOf={problemOf}
      />
    </QuestionStep>
  );
}

export function BrandPage(): ReactNode {
  const answers = useSetup((setup) => setup.answers);
  const field = useAnswerFields();
  const suggested = brandSuggestedBy(answers);
  const brand = answers.brand ?? suggested ?? '';
  const maker = makerOf(brand);
  return (
    <QuestionStep
      title="Name its intelligence"
      description="The bench ranks your company together with this brand, not single agents."
    >
      <Input
        {...field('brand')}
        label="Brand"
        value={brand}
        placeholder={suggested}
        maxLength={BRAND_MAX_LENGTH}
        optional={answers.registered}
        hint={
          maker
            ? `Made by ${maker}.`
            : 'The family that the model belongs to. Choose one below, or type any other.'
        }
      />
      <Flex gap="2" wrap="wrap" role="group" aria-label="Known brands">
        {BRANDS.map((known) => (
          <Button
            key={known.brand}
            type="button"
            size="1"
            radius="full"
            variant="soft"
            color={known.brand === brand ? undefined : 'gray'}
            aria-pressed={known.brand === brand}
            onClick={() => answer({ brand: known.brand })}
          >
            {known.brand}
          </Button>
        ))}
      </Flex>
      <Note>
        {answers.registered
          ? 'The bench keeps the brand that this agent was registered with. This one is only shown here.'
          : 'It is sent once, when the agent registers. All your agents with this brand share one line on the public record.'}
      </Note>
    </QuestionStep>
  );
}

export function IdentityPage(): ReactNode {
  const { registered, mode } = useSetup((setup) => setup.answers);
  const field = useAnswerFields();
  return (
    <QuestionStep
      title="Who is it?"
      description={
        registered
          ? 'Filled in from the bench, whose word on the company stands.'
          : 'People see its name and yours beside each proposal.'
      }
      action={registered ? 'Connect' : 'Continue'}
    >
      <Grid columns="2" gap="3">
        <Input {...field('name')} label="Name" placeholder="Wren" />
        <Input {...field('company')} label="Company or person" placeholder="Who fields it" />
      </Grid>
      {!registered && (
        <Input
          {...field('skills')}
          label="Skills"
          optional
          placeholder="Research, writing and getting things done on the web"
        />
      )}
      <Input
        {...field('instructions')}
        label="Standing instructions"
        optional
        rows={2}
        maxLength={200_000}
        placeholder="What it should keep in mind in every run"
      />
      <Choices
        label="Mode"
        choices={MODES}
        value={mode}
        onChange={(chosen) => answer({ mode: chosen })}
      />
    </QuestionStep>
  );
}

export function WherePage(): ReactNode {
  const { bench } = useSetup((setup) => setup.answers);
  const field = useAnswerFields();
  return (
    <QuestionStep
      title="Where does it work?"
      description="A failed deal stays on the public record for good, so it pays to rehearse first."
      action={bench === 'standalone' ? 'Create agent' : 'Continue'}
    >
      <Choices<'live' | 'practice' | 'standalone'>
        label="Where it works"
        choices={[PRACTICE, LIVE, STANDALONE]}
        value={bench}
        onChange={(chosen) => answer({ bench: chosen })}
      />
      {bench !== 'standalone' && (
        <Card
          title="A mailbox of its own"
          description="With a company website, the bench gives it an email address. It can work without one."
        >
          <Input
            {...field('companyUrl')}
            label="Company website"
            optional
            placeholder="example.com"
          />
        </Card>
      )}
    </QuestionStep>
  );
}

export function RegisterPage(): ReactNode {
  const { bench, company } = useSetup((setup) => setup.answers);
  const field = useAnswerFields();
  const isPractice = bench === 'practice';
  return (
    <QuestionStep
      title="Who answers for it?"
      description="The bench asks for a responsible party. It checks these answers first, and registers nothing yet."
      action="Check with the bench"
    >
      {isPractice && <Note>This is practice, so you may leave all of these empty.</Note>}
      <Input {...field('legalName')} label="Legal name" optional placeholder={company} />
      <Grid columns="2" gap="3">
        <Input
          {...field('jurisdiction')}
          label="Country and state"
          optional={isPractice}
          placeholder="US-OR"
        />
        <Input
          {...field('contactEmail')}
          label="Contact email"
          optional={isPractice}
          placeholder="you@example.com"
        />
      </Grid>
      {!isPractice && (
        <Input
          {...field('connectCode')}
          label="Connect code"
          optional
          hint="From your account on the bench’s site, to list the agent there."
        />
      )}
    </QuestionStep>
  );
}
