import { Grid } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import { InputError } from '../../../src-shared/failure.ts';
import type { AgentSettings } from '../../../src-shared/settings.ts';
import { Caption } from '../../components/caption.tsx';
import { call } from '../../lib/ipc.ts';
import { parseDollars } from '../../lib/parse-dollars.ts';
import { useDraft } from '../../lib/use-draft.ts';
import { Input } from '../../components/inputs.tsx';
import { draftKey } from './section.tsx';

type Cap = Exclude<keyof AgentSettings['spend'], 'reserve_percent'>;

const LABELS: Record<Cap, string> = {
  day_usd: 'Dollars a day',
  deal_usd: 'Dollars a deal',
  day_tokens: 'Tokens a day',
};

function parseTokens(typed: string): number | null {
  const digits = typed.trim().replace(/[,.' ](?=\d{3}(\D|$))/g, '');
  if (/^\d*$/.test(digits)) return digits ? Number(digits) : null;
  throw new InputError('not-a-count', 'Type a whole number of tokens, such as 5,000,000.');
}

function whatCounts({ rail, modelUrl }: AgentSettings['rail']): string {
  const shared =
    'On a subscription, dollars are an estimate that is not billed, and the agent shares your own allowance.';
  const unpriced =
    'This model has no known price, so the cap in tokens is the one that protects you.';
  if (rail === 'claude_code') return shared;
  if (rail === 'codex') return `${shared} Where no price is known, only the cap in tokens counts.`;
  if (rail === 'external' || modelUrl) return unpriced;
  return 'The cap in tokens, input plus output, is for a model with no known price.';
}

export interface CapsForm {
  fields: ReactNode;
  changed: boolean;
  save(): Promise<void>;
  discard(this: void): void;
}

/** The three caps as fields, for whichever form holds them. */
export function useCaps(agentId: string, { spend, rail }: AgentSettings): CapsForm {
  const textOf = (cap: Cap): string =>
    spend[cap]?.toLocaleString('en-US', { maximumFractionDigits: 6 }) ?? '';
  const [typed, setTyped, discard] = useDraft<Partial<Record<Cap, string>>>(
    draftKey(agentId, 'caps', 'amounts'),
    {},
  );
  const caps = Object.keys(LABELS) as Cap[];
  const shown = (cap: Cap): string => typed[cap] ?? textOf(cap);
  const edited = caps.filter((cap) => shown(cap) !== textOf(cap));
  return {
    changed: edited.length > 0,
    discard,
    async save() {
      const amounts = edited.map(
        (cap) => [cap, (cap === 'day_tokens' ? parseTokens : parseDollars)(shown(cap))] as const,
      );
      await call('settings.change', { agentId, change: { spend: Object.fromEntries(amounts) } });
      discard();
    },
    fields: (
      <>
        <Grid columns="3" gap="3">
          {caps.map((cap) => (
            <Input
              key={cap}
              label={LABELS[cap]}
              prefix={cap === 'day_tokens' ? undefined : '$'}
              placeholder="No cap"
              value={shown(cap)}
              onChange={(text) => setTyped({ ...typed, [cap]: text })}
            />
          ))}
        </Grid>
        <Caption as="p">{whatCounts(rail)}</Caption>
      </>
    ),
  };
}
