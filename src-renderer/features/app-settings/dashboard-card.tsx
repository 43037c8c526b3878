import { Button, Flex, Text } from '@radix-ui/themes';
import { type ReactNode, useState } from 'react';
import { encode } from 'uqr';
import {
  type DashboardState,
  type DashboardSwitch,
  LINK_MINUTES,
} from '../../../src-shared/dashboard.ts';
import { Caption } from '../../components/caption.tsx';
import { Card } from '../../components/card.tsx';
import { CodeBlock } from '../../components/code-block.tsx';
import { Form, Input, Menu, QuietButton } from '../../components/inputs.tsx';
import { ProblemNote, TextNote } from '../../components/note.tsx';
import { call } from '../../lib/ipc.ts';
import { useAction, useInlineAction } from '../../lib/use-action.ts';
import { useDraft } from '../../lib/use-draft.ts';
import { useQuery } from '../../lib/use-query.ts';

const REACHES: { value: DashboardSwitch['reach']; title: string }[] = [
  { value: 'off', title: 'Off' },
  { value: 'computer', title: 'On this computer' },
  { value: 'network', title: 'On my network, for a phone' },
  { value: 'proxy', title: 'Behind my proxy or tunnel' },
];

/** Dark on light in both themes, as cameras expect. */
function QrCode({ text }: { text: string }): ReactNode {
  const { data, size } = encode(text, { border: 3 });
  const squares = data.flatMap((row, y) =>
    row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : '')),
  );
  return (
    <svg
      role="img"
      aria-label="The sign-in link as a QR code"
      className="qr-code"
      viewBox={`0 0 ${size} ${size}`}
    >
      <path d={squares.join('')} />
    </svg>
  );
}

function SignInLink({ fingerprint }: { fingerprint: string | undefined }): ReactNode {
  const [link, setLink] = useState<string>();
  const make = useAction(async () => setLink(await call('dashboard.link', {})));
  return (
    <Flex gap="4" align="start">
      {link && <QrCode text={link} />}
      <Flex direction="column" gap="2" className="grow">
        {link && <CodeBlock value={link} />}
        {link && (
          <Caption>
            It works once, for {LINK_MINUTES} minutes. Whoever opens it can run programs on this
            computer.
            {fingerprint &&
              ` The browser will warn of the certificate. Go on only if its SHA-256 starts with ${fingerprint.slice(0, 23)}.`}
          </Caption>
        )}
        <div>
          <QuietButton busy={make.busy} onClick={() => make.run()}>
            {link ? 'Make another link' : 'Show a sign-in link'}
          </QuietButton>
        </div>
      </Flex>
    </Flex>
  );
}

function DashboardForm({ state }: { state: DashboardState }): ReactNode {
  const saved = { reach: state.reach, port: String(state.port), publicUrl: state.publicUrl };
  const [form, setForm, discard] = useDraft('app:dashboard', saved);
  const isChanged = JSON.stringify(form) !== JSON.stringify(saved);
  const save = useInlineAction(async () => {
    await call('dashboard.switch', { ...form, port: Number(form.port) });
    discard();
  });
  return (
    <Card
      title="Dashboard in a browser"
      description="The same screens on a phone or another computer, while this app is running."
      actions={
        <Menu
          label="Dashboard in a browser"
          value={form.reach}
          options={REACHES}
          onChange={(reach) => setForm({ ...form, reach })}
        />
      }
    >
      {(isChanged || form.reach !== 'off') && (
        <Form className="stack" onSubmit={() => save.run()}>
          {form.reach === 'proxy' && (
            <Input
              label="Public address"
              placeholder="https://agents.example.com"
              hint={`Point the proxy or tunnel at 127.0.0.1:${form.port}.`}
              value={form.publicUrl}
              onChange={(publicUrl) => setForm({ ...form, publicUrl })}
            />
          )}
          <Flex gap="3" align="end">
            {form.reach !== 'off' && (
              <Input
                label="Port"
                value={form.port}
                onChange={(port) => setForm({ ...form, port })}
              />
            )}
            <Button type="submit" disabled={!isChanged && !state.problem} loading={save.busy}>
              Apply
            </Button>
          </Flex>
          <ProblemNote problem={save.problem} />
          {state.problem && !save.problem && <TextNote tone="problem" text={state.problem} />}
          {state.url && !isChanged && (
            <>
              <Text size="2">It is at {state.url}</Text>
              <SignInLink key={state.url} fingerprint={state.fingerprint} />
            </>
          )}
        </Form>
      )}
    </Card>
  );
}

export function DashboardCard(): ReactNode {
  const { data } = useQuery('dashboard.state', {}, { refreshOn: ['app'] });
  return data && <DashboardForm state={data} />;
}
