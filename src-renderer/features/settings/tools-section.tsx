import { Switch } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import { policyFor } from '../../../src-shared/controls.ts';
import {
  type CatalogueEntry,
  FAMILY_LABELS,
  hasOwnSwitch,
  TOOL_CATALOGUE,
  type ToolReach,
} from '../../../src-shared/tools.ts';
import { Card, Row } from '../../components/card.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { Note, NoteButton } from '../../components/note.tsx';
import { Page } from '../../components/page.tsx';
import { POLICY_WORDS, PolicyMenu } from './policy-menu.tsx';
import { changeNow, type SectionProps } from './section.tsx';

const BENCH_TOOLS = 'toll_bench.*';

const PRESETS: [reach: ToolReach, title: string, description: string][] = [
  ['read-only', 'Reading', 'Searching, opening pages, reading its email.'],
  ['own-files', 'Its own files', 'Writing files and notes in its own folder.'],
  ['outside', 'Outside effects', 'Filling in forms, calling services, sending email.'],
];

/** A run cannot remember or end without its notes and results, so those have no switch. */
const SHOWN_TOOLS = TOOL_CATALOGUE.filter(
  ({ name, family }) => !hasOwnSwitch(name) && family !== 'state' && family !== 'result',
);
const FAMILIES = [...new Set(SHOWN_TOOLS.map(({ family }) => family))];

function BenchWarning({ agent, settings }: SectionProps): ReactNode {
  const handIn = policyFor(settings.policies, {
    name: 'toll_bench.file_outcome',
    reach: 'outside',
  });
  if (agent.bench === 'standalone' || handIn === 'allow') return null;
  const allow = (): void => changeNow(agent, { policies: { [BENCH_TOOLS]: 'allow' } });
  return (
    <Note tone="warning" action={<NoteButton onClick={allow}>Allow hand-ins</NoteButton>}>
      {handIn === 'deny'
        ? 'Denying outside effects also stops it from handing in work to the bench, so its deals would fail.'
        : 'Each hand-in to the bench will wait for you too, while its deadline runs.'}
    </Note>
  );
}

function ToolRow({ tool, ...props }: SectionProps & { tool: CatalogueEntry }): ReactNode {
  const { [tool.name]: _own, ...others } = props.settings.policies;
  const on = props.settings.tools.includes(tool.name);
  return (
    <Row title={tool.label}>
      <PolicyMenu
        {...props}
        target={tool.name}
        label={tool.label}
        disabled={!on}
        otherwise={`Preset: ${POLICY_WORDS[policyFor(others, tool)]}`}
      />
      <Switch
        aria-label={tool.label}
        checked={on}
        onCheckedChange={(wanted) => changeNow(props.agent, { tools: { [tool.name]: wanted } })}
      />
    </Row>
  );
}

function Family({ family, ...props }: SectionProps & { family: string }): ReactNode {
  const { tools: switchedOn, policies } = props.settings;
  const tools = SHOWN_TOOLS.filter((tool) => tool.family === family);
  const on = tools.filter(({ name }) => switchedOn.includes(name));
  const held = on.filter((tool) => policyFor(policies, tool) !== 'allow').length;
  const count =
    on.length === tools.length
      ? 'On'
      : on.length === 0
        ? 'Off'
        : `${on.length} of ${tools.length} on`;
  return (
    <div className="tool-family">
      <Disclosure
        title={FAMILY_LABELS[family]}
        note={held > 0 ? `${count}, ${held} restricted` : count}
      >
        {tools.map((tool) => (
          <ToolRow key={tool.name} tool={tool} {...props} />
        ))}
      </Disclosure>
    </div>
  );
}

export function ToolsSection(props: SectionProps): ReactNode {
  const { agent, settings } = props;
  const shownElsewhere = [
    BENCH_TOOLS,
    ...PRESETS.map(([reach]) => reach),
    ...SHOWN_TOOLS.map(({ name }) => name),
    ...settings.servers.map(({ name }) => `mcp.${name}.*`),
  ];
  const others = Object.keys(settings.policies).filter((key) => !shownElsewhere.includes(key));
  const asking =
    settings.mode === 'supported'
      ? '“Ask me” shows you the exact call in the Inbox first.'
      : 'To be asked first, make it Supported under Behaviour.';
  return (
    <Page narrow title="Tools" description={`What the agent may do. ${asking}`}>
      <Card flush title="Presets">
        {PRESETS.map(([reach, title, description]) => (
          <Row key={reach} title={title} description={description}>
            <PolicyMenu {...props} target={reach} label={title} />
          </Row>
        ))}
        {agent.bench !== 'standalone' && (
          <Row
            title="Working with the bench"
            description="Checking in, replying and handing in work."
          >
            <PolicyMenu
              {...props}
              target={BENCH_TOOLS}
              label="Working with the bench"
              otherwise="As above"
            />
          </Row>
        )}
      </Card>
      <BenchWarning {...props} />
      <Card
        flush
        title="Each tool"
        description="A tool that is off is not offered to the model at all."
      >
        {FAMILIES.map((family) => (
          <Family key={family} family={family} {...props} />
        ))}
      </Card>
      {others.length > 0 && (
        <Card flush title="Other policies">
          {others.map((key) => (
            <Row key={key} title={<span className="mono">{key}</span>}>
              <PolicyMenu {...props} target={key} label={key} otherwise="No policy" />
            </Row>
          ))}
        </Card>
      )}
    </Page>
  );
}
