import { Switch } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import { Card, Row } from '../../components/card.tsx';
import { Form, Input, QuietButton } from '../../components/inputs.tsx';
import { call } from '../../lib/ipc.ts';
import { useDraft } from '../../lib/use-draft.ts';
import { changeNow, draftKey, type SectionProps, useSave } from './section.tsx';

const SWITCHES = [
  {
    key: 'fake_ip',
    title: 'My VPN uses fake IP addresses',
    description: 'Lets a site’s name lead into 198.18.0.0/15. Typed addresses there stay refused.',
  },
  {
    key: 'trust_proxy',
    title: 'Let the proxy look names up',
    description: 'For a network with no other way. The proxy must then keep private hosts closed.',
  },
] as const;

export function Network({ agent, settings: { network } }: SectionProps): ReactNode {
  const saved = network.allow.join(', ');
  const [typed, setTyped, discard] = useDraft(draftKey(agent.id, 'connections', 'hosts'), saved);
  const save = useSave(async () => {
    const allow = typed.split(/[\s,;]+/).filter(Boolean);
    await call('settings.change', { agentId: agent.id, change: { network: { allow } } });
    discard();
  });
  return (
    <>
      <Card
        title="Network"
        description="It uses this computer’s proxy and certificates, and reads only the public internet."
      >
        <Form onSubmit={() => save.run()}>
          <Input
            label="Your own hosts that it may read"
            placeholder="wiki.example.com, 10.0.0.0/24"
            hint="A customer could ask it for anything that these hosts show."
            problem={save.problem?.message}
            value={typed}
            onChange={setTyped}
            action={
              <QuietButton disabled={typed === saved} busy={save.busy} onClick={() => save.run()}>
                Save hosts
              </QuietButton>
            }
          />
        </Form>
      </Card>
      <Card flush>
        {SWITCHES.map(({ key, title, description }) => (
          <Row key={key} title={title} description={description}>
            <Switch
              aria-label={title}
              checked={network[key]}
              onCheckedChange={(on) => changeNow(agent, { network: { [key]: on } })}
            />
          </Row>
        ))}
      </Card>
    </>
  );
}
