import { Switch } from '@radix-ui/themes';
import { type ReactNode, useState } from 'react';
import { RAIL_CARDS } from '../../../src-shared/rails.ts';
import type { McpServerForm, SecretGrant } from '../../../src-shared/settings.ts';
import { Card, Row } from '../../components/card.tsx';
import { Page } from '../../components/page.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call } from '../../lib/ipc.ts';
import { attempt } from '../../lib/use-action.ts';
import { useDraft } from '../../lib/use-draft.ts';
import { useQuery } from '../../lib/use-query.ts';
import { FormDialog } from './form-dialog.tsx';
import { Form, Input, Menu, QuietButton } from '../../components/inputs.tsx';
import { Network } from './network.tsx';
import { PolicyMenu } from './policy-menu.tsx';
import { RowMenu } from './row-menu.tsx';
import { changeNow, draftKey, type SectionProps, useSave } from './section.tsx';
import { ServerDialog } from './server-dialog.tsx';

const BACKENDS = [
  { value: 'rail', title: 'The model’s own' },
  { value: 'brave', title: 'Brave Search' },
  { value: 'disabled', title: 'Off' },
] as const;

function BraveKey({ agentId }: { agentId: string }): ReactNode {
  const [key, setKey] = useDraft(draftKey(agentId, 'connections', 'brave'), '', { inMemory: true });
  const keys = useQuery('settings.savedKeys', { agentId }, { refreshOn: [] });
  const save = useSave(async () => {
    await call('settings.change', { agentId, change: { braveKey: key } });
    setKey('');
    keys.refresh();
  });
  return (
    <Form onSubmit={() => key && save.run()}>
      <Input
        secret
        label="Brave Search key"
        placeholder={keys.data?.brave ? 'Saved' : undefined}
        hint={
          keys.data?.brave
            ? 'A key is saved and is never shown again.'
            : 'Get one at brave.com/search/api.'
        }
        problem={save.problem?.message}
        value={key}
        onChange={setKey}
        action={
          <QuietButton disabled={!key} busy={save.busy} onClick={() => save.run()}>
            Save key
          </QuietButton>
        }
      />
    </Form>
  );
}

function Search({ agent, settings: { search, rail } }: SectionProps): ReactNode {
  const searches =
    !rail.modelUrl &&
    Object.values(RAIL_CARDS).some((card) => card.rail === rail.rail && card.searches);
  const description = {
    rail: searches
      ? 'Through the model’s vendor, with no further account.'
      : 'This model has no search of its own. Choose Brave Search to give it one.',
    brave: 'Through your Brave Search account.',
    disabled: 'It can still read a page whose address it knows.',
  }[search];
  return (
    <Card
      title="Web search"
      description={description}
      actions={
        <Menu
          label="Web search"
          options={BACKENDS}
          value={search}
          onChange={(backend) => changeNow(agent, { search: backend })}
        />
      }
    >
      {search === 'brave' && <BraveKey agentId={agent.id} />}
    </Card>
  );
}

function Servers(props: SectionProps): ReactNode {
  const agentId = props.agent.id;
  const { servers } = props.settings;
  const [editing, setEditing] = useState<{ saved?: McpServerForm }>();
  return (
    <>
      <Card
        flush
        title="MCP servers"
        description="Programs and services that lend the agent more tools."
        actions={<QuietButton onClick={() => setEditing({})}>Add server</QuietButton>}
      >
        {servers.length > 0 &&
          servers.map(({ enabled, ...server }) => {
            const { name } = server;
            return (
              <Row
                key={name}
                title={<StrangerText text={name} lines={1} />}
                description={<StrangerText text={server.target} lines={1} />}
              >
                <PolicyMenu
                  {...props}
                  target={`mcp.${name}.*`}
                  label={name}
                  otherwise="Presets"
                  disabled={!enabled}
                />
                <Switch
                  aria-label={`Use ${name}`}
                  checked={enabled}
                  onCheckedChange={(on) =>
                    attempt(call('mcp.switch', { agentId, name, enabled: on }))
                  }
                />
                <RowMenu
                  name={name}
                  consequence="The agent loses its tools, and the secrets saved for it are deleted."
                  onEdit={() => setEditing({ saved: server })}
                  remove={() => call('mcp.remove', { agentId, name })}
                />
              </Row>
            );
          })}
      </Card>
      {editing && (
        <ServerDialog
          agentId={agentId}
          saved={editing.saved}
          onClose={() => setEditing(undefined)}
        />
      )}
    </>
  );
}

function GrantDialog(props: { agentId: string; saved?: SecretGrant; onClose(): void }): ReactNode {
  const { agentId, saved } = props;
  const [grant, setGrant] = useState({
    name: saved?.name ?? '',
    value: '',
    hosts: saved?.hosts.join(', ') ?? '',
  });
  return (
    <FormDialog
      title={saved ? 'Change the secret' : 'Grant a secret'}
      description="The model learns its name, never its value. It is sent only to the sites that you list."
      save={() => call('grants.save', { agentId, ...grant, isNew: !saved })}
      onClose={() => props.onClose()}
    >
      <Input
        label="Name"
        placeholder="WEATHER_KEY"
        disabled={Boolean(saved)}
        maxLength={128}
        value={grant.name}
        onChange={(name) => setGrant({ ...grant, name })}
      />
      <Input
        secret
        label="Value"
        placeholder={saved && 'Saved'}
        value={grant.value}
        onChange={(value) => setGrant({ ...grant, value })}
      />
      <Input
        label="Sites"
        placeholder="api.example.com"
        hint="With commas between. *.example.com covers a whole domain."
        value={grant.hosts}
        onChange={(hosts) => setGrant({ ...grant, hosts })}
      />
    </FormDialog>
  );
}

function Grants({ agent: { id: agentId }, settings: { grants } }: SectionProps): ReactNode {
  const [editing, setEditing] = useState<{ saved?: SecretGrant }>();
  return (
    <>
      <Card
        flush
        title="Granted secrets"
        description="Your keys for web services that it may call."
        actions={<QuietButton onClick={() => setEditing({})}>Grant a secret</QuietButton>}
      >
        {grants.length > 0 &&
          grants.map(({ name, hosts }) => (
            <Row
              key={name}
              title={<StrangerText text={name} lines={1} />}
              description={<StrangerText text={`Only for ${hosts.join(', ')}`} lines={2} />}
            >
              <RowMenu
                name={name}
                consequence="The agent can no longer use it, and its value is deleted."
                onEdit={() => setEditing({ saved: { name, hosts } })}
                remove={() => call('grants.remove', { agentId, name })}
              />
            </Row>
          ))}
      </Card>
      {editing && (
        <GrantDialog
          agentId={agentId}
          saved={editing.saved}
          onClose={() => setEditing(undefined)}
        />
      )}
    </>
  );
}

export function ConnectionsSection(props: SectionProps): ReactNode {
  return (
    <Page narrow title="Connections" description="The outside services that the agent can use.">
      <Search {...props} />
      <Servers {...props} />
      <Grants {...props} />
      <Network {...props} />
    </Page>
  );
}
