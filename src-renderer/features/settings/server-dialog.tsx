import { Flex, Grid, IconButton, Text, TextField } from '@radix-ui/themes';
import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { plural } from '../../../src-shared/format.ts';
import type { McpServerForm } from '../../../src-shared/settings.ts';
import type { McpServerTest } from '../../../src-shared/tools.ts';
import { TextButton } from '../../components/buttons.tsx';
import { Field } from '../../components/field.tsx';
import { ProblemNote, TextNote } from '../../components/note.tsx';
import { call } from '../../lib/ipc.ts';
import { useInlineAction } from '../../lib/use-action.ts';
import { FormDialog } from './form-dialog.tsx';
import { Input, Menu, QuietButton, Tickbox } from '../../components/inputs.tsx';

const BLANK: McpServerForm = {
  name: '',
  transport: 'command',
  target: '',
  values: [],
  trustReadOnly: false,
};

const TRANSPORTS = [
  { value: 'command', title: 'A program here' },
  { value: 'url', title: 'A web address' },
] as const;

function Values(props: {
  server: McpServerForm;
  saved?: McpServerForm;
  onChange(values: McpServerForm['values']): void;
}): ReactNode {
  const { values, transport } = props.server;
  const kind = transport === 'url' ? 'header' : 'variable';
  return (
    <>
      {values.map((row, index) => {
        const edit = (field: 'name' | 'value') => (event: { target: { value: string } }) =>
          props.onChange(values.with(index, { ...row, [field]: event.target.value }));
        const isSaved = props.saved?.values.some(({ name }) => name === row.name);
        return (
          <Flex key={index} gap="2" align="center">
            <TextField.Root
              className="grow"
              aria-label={`Name of ${kind} ${index + 1}`}
              placeholder={transport === 'url' ? 'Authorization' : 'API_KEY'}
              value={row.name}
              onChange={edit('name')}
            />
            <TextField.Root
              className="grow"
              type="password"
              aria-label={`Value of ${kind} ${index + 1}`}
              placeholder={isSaved ? 'Saved' : 'Value'}
              value={row.value}
              onChange={edit('value')}
            />
            <IconButton
              type="button"
              variant="soft"
              color="gray"
              aria-label={`Remove ${kind} ${index + 1}`}
              onClick={() => props.onChange(values.toSpliced(index, 1))}
            >
              <X size={14} />
            </IconButton>
          </Flex>
        );
      })}
      <Text as="p" size="2" color="gray">
        <TextButton onClick={() => props.onChange([...values, { name: '', value: '' }])}>
          Add a secret {kind}
        </TextButton>{' '}
        if the server needs a key.
      </Text>
    </>
  );
}

function Outcome({ test }: { test: McpServerTest }): ReactNode {
  if (!test.ok) return <ProblemNote problem={{ code: 'mcp', message: test.problem }} />;
  const names = test.tools.map(({ name }) => name.split('.').at(-1)).join(', ');
  const words = `It works, and offers ${plural(test.tools.length, 'tool')}${names && `: ${names}`}.`;
  return (
    <>
      <TextNote tone="good" text={words} lines={2} />
      {test.warning && <TextNote tone="warning" text={test.warning} />}
    </>
  );
}

export function ServerDialog(props: {
  agentId: string;
  saved?: McpServerForm;
  onClose(): void;
}): ReactNode {
  const { agentId, saved } = props;
  const [server, setServer] = useState(saved ?? BLANK);
  const [outcome, setOutcome] = useState<McpServerTest>();
  const test = useInlineAction(async () => setOutcome(await call('mcp.test', { agentId, server })));
  function edit(change: Partial<McpServerForm>): void {
    setServer({ ...server, ...change });
    setOutcome(undefined);
  }
  const isCommand = server.transport === 'command';
  return (
    <FormDialog
      title={saved ? 'Change the MCP server' : 'Add an MCP server'}
      description="Add only a server that you trust: a program runs with your rights."
      save={() => call('mcp.save', { agentId, server, isNew: !saved })}
      onClose={() => props.onClose()}
      aside={
        <QuietButton busy={test.busy} onClick={() => test.run()}>
          Test
        </QuietButton>
      }
    >
      <Grid columns="2" gap="3">
        <Input
          label="Name"
          placeholder="files"
          disabled={Boolean(saved)}
          maxLength={24}
          value={server.name}
          onChange={(name) => edit({ name: name.trim() })}
        />
        <Field label="Kind">
          {({ id }) => (
            <Menu
              id={id}
              label="Kind"
              options={TRANSPORTS}
              value={server.transport}
              onChange={(transport) => edit({ transport })}
            />
          )}
        </Field>
      </Grid>
      <Input
        label={isCommand ? 'Command' : 'Address'}
        placeholder={
          isCommand ? 'The command from the server’s instructions' : 'https://example.com/mcp'
        }
        value={server.target}
        onChange={(target) => edit({ target })}
      />
      <Values server={server} saved={saved} onChange={(values) => edit({ values })} />
      <Tickbox on={server.trustReadOnly} onChange={(trustReadOnly) => edit({ trustReadOnly })}>
        Believe the server when it says that a tool only reads
      </Tickbox>
      <ProblemNote problem={test.problem} />
      {outcome && <Outcome test={outcome} />}
    </FormDialog>
  );
}
