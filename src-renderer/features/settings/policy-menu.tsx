import type { ReactNode } from 'react';
import type { ToolPolicy } from '../../../src-shared/config.ts';
import { Menu } from '../../components/inputs.tsx';
import { changeNow, type SectionProps } from './section.tsx';

export const POLICY_WORDS: Record<ToolPolicy, string> = {
  allow: 'Allow',
  ask: 'Ask me',
  deny: 'Deny',
};

/** The policy under one key of `controls.tools`. */
export function PolicyMenu(
  props: SectionProps & {
    target: string;
    label: string;
    /** What having no policy of its own is called. Without it, that is the same as Allow. */
    otherwise?: string;
    disabled?: boolean;
  },
): ReactNode {
  const { agent, settings, target, otherwise } = props;
  const canAsk = settings.mode === 'supported';
  const options = [
    ...(otherwise ? [{ value: 'preset' as const, title: otherwise }] : []),
    { value: 'allow' as const, title: POLICY_WORDS.allow },
    {
      value: 'ask' as const,
      title: canAsk ? POLICY_WORDS.ask : 'Ask me (Supported mode only)',
      disabled: !canAsk,
    },
    { value: 'deny' as const, title: POLICY_WORDS.deny },
  ];
  return (
    <Menu
      label={`Policy: ${props.label}`}
      options={options}
      disabled={props.disabled}
      value={settings.policies[target] ?? (otherwise ? 'preset' : 'allow')}
      onChange={(policy) =>
        changeNow(agent, { policies: { [target]: policy === 'preset' ? null : policy } })
      }
    />
  );
}
