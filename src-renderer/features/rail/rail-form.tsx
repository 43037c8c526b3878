import { Flex, Text } from '@radix-ui/themes';
import {
  Check,
  CircleDashed,
  Cloud,
  KeyRound,
  type LucideIcon,
  MessageCircle,
  Sparkles,
  SquareTerminal,
} from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { RailName } from '../../../src-shared/config.ts';
import { RAIL_CARDS, type RailCard, type RailDetection } from '../../../src-shared/rails.ts';
import { Card } from '../../components/card.tsx';
import { call } from '../../lib/ipc.ts';
import { useLoad, useQuery } from '../../lib/use-query.ts';
import { Choices } from '../../components/inputs.tsx';
import { RailFields, type RailFormProps } from './rail-fields.tsx';
import { RailStatus } from './rail-status.tsx';
import { RailTest } from './rail-test.tsx';

const ICONS: Record<RailName, LucideIcon> = {
  claude_code: Sparkles,
  codex: MessageCircle,
  anthropic: KeyRound,
  openai: KeyRound,
  bedrock: Cloud,
  external: SquareTerminal,
};

const TYPING_PAUSE_MS = 400;

function Finding({ detection }: { detection: RailDetection | undefined }): ReactNode {
  if (!detection) return 'Looking…';
  const { next, access, signedIn, version } = detection;
  const found = {
    subscription: signedIn ? 'Signed in' : 'Installed',
    key: 'Ready to test',
    aws: 'Ready to test',
    command: 'Program found',
  };
  const words = {
    install: version ? 'Needs an update' : 'Not installed',
    'sign-in': 'Not signed in',
    'add-key': access === 'aws' ? 'No credentials yet' : 'No key yet',
    'choose-command': 'Name a program',
    test: found[access],
  }[next];
  return (
    <span className="finding">
      {next === 'test' ? (
        <Check size={13} className="status-icon" data-tone="good" />
      ) : (
        <CircleDashed size={13} />
      )}
      {words}
    </span>
  );
}

function useSettled(value: string): string {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

/** The six rails, what was found of each on this computer, and the chosen one's fields. */
export function RailForm(props: RailFormProps): ReactNode {
  const { agentId, choice, apiKey } = props;
  const card: RailCard | undefined =
    choice.rail && choice.rail !== 'demo' ? RAIL_CARDS[choice.rail] : undefined;
  const target = { agentId, fallback: props.fallback, choice, key: apiKey };
  const all = useQuery('rail.detectAll', {});
  const typed = useSettled(JSON.stringify([choice, apiKey !== '', props.hasSavedKey]));
  const chosen = useLoad(card?.rail ?? null, () => call('rail.detect', target), [], typed);

  // The owner may have installed or signed in to something in another window.
  const [refreshAll, refreshChosen] = [all.refresh, chosen.refresh];
  useEffect(() => {
    const listening = new AbortController();
    for (const refresh of [refreshAll, refreshChosen])
      window.addEventListener('focus', refresh, listening);
    return () => listening.abort();
  }, [refreshAll, refreshChosen]);

  const choices = Object.values(RAIL_CARDS).map(({ rail, title }) => {
    const own = rail === card?.rail ? chosen.data : undefined;
    const detection = own ?? all.data?.find((each) => each.rail === rail);
    return {
      value: rail,
      title,
      icon: ICONS[rail],
      description: <Finding detection={detection} />,
    };
  });
  const railProblem = props.problemOf?.('rail');

  function choose(rail: RailName): void {
    // A model id and a key belong to one vendor.
    props.onChange({ rail, model: undefined, modelUrl: undefined });
    props.onApiKey('');
    refreshAll();
  }

  return (
    <Flex direction="column" gap="3">
      <Choices label="Model rail" value={card?.rail} choices={choices} onChange={choose} />
      {railProblem && (
        <Text size="1" color="red" role="alert">
          {railProblem}
        </Text>
      )}
      {card && (
        <Card key={card.rail} title={card.title} description={card.summary}>
          {card.access === 'subscription' && <RailStatus target={target} query={chosen} />}
          <RailFields {...props} card={card} query={chosen} />
          <RailTest
            key={JSON.stringify(target)}
            target={target}
            onAddress={(modelUrl) => props.onChange({ modelUrl })}
          />
        </Card>
      )}
    </Flex>
  );
}
