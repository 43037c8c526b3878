import { Button, Flex, Grid } from '@radix-ui/themes';
import { type ReactNode, useState } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import { InputError } from '../../../src-shared/failure.ts';
import { Caption } from '../../components/caption.tsx';
import { Card, Row } from '../../components/card.tsx';
import { JobProgress } from '../../components/job-progress.tsx';
import { ProblemNote } from '../../components/note.tsx';
import { Page } from '../../components/page.tsx';
import { call } from '../../lib/ipc.ts';
import { attempt, useAction, useInlineJob } from '../../lib/use-action.ts';
import { useQuery } from '../../lib/use-query.ts';
import { confirm } from '../../stores/confirm.ts';
import { toast } from '../../stores/toasts.ts';
import { Form, Input, QuietButton, Tickbox } from '../../components/inputs.tsx';
import { RemoveAgentButton } from './remove-agent-button.tsx';
import type { SectionProps } from './section.tsx';

function BackUp({ agentId }: { agentId: string }): ReactNode {
  const [passphrase, setPassphrase] = useState('');
  const [again, setAgain] = useState('');
  const [move, setMove] = useState(false);
  const backUp = useInlineJob(async (jobId) => {
    if (passphrase !== again)
      throw new InputError('mismatch', 'The two passphrases differ. Type them again.');
    if (!(await call('settings.backUp', { agentId, jobId, passphrase, move }))) return;
    setPassphrase('');
    setAgain('');
    setMove(false);
    toast(move ? 'The backup is saved, and this copy is retired' : 'The backup is saved');
  });
  return (
    <Form onSubmit={() => backUp.run()}>
      <Card
        title="Back up this agent"
        description="One locked file with its settings, token, keys, history and files. Restore it from “New agent” on any computer."
      >
        <Grid columns="2" gap="3">
          <Input secret label="Passphrase" value={passphrase} onChange={setPassphrase} />
          <Input secret label="The same again" value={again} onChange={setAgain} />
        </Grid>
        <Tickbox on={move} onChange={setMove}>
          I am moving it to another machine. Retire this copy, so that the two never both act.
        </Tickbox>
        <ProblemNote problem={backUp.problem} />
        <JobProgress job={backUp} />
        {!backUp.busy && (
          <Flex gap="3" align="center" justify="between">
            <Caption>Nobody can open the backup without it, so keep it safe.</Caption>
            <Button type="submit" disabled={!passphrase}>
              Save backup
            </Button>
          </Flex>
        )}
      </Card>
    </Form>
  );
}

function SecretsRow({ agent }: { agent: AgentSummary }): ReactNode {
  const inKeychain = agent.secretsIn === 'keychain';
  const { data: canMove } = useQuery('wizard.hasKeychain', inKeychain ? null : {});
  const move = useAction(async () => {
    const agreed = await confirm({
      title: 'Move its secrets into the keychain?',
      body: 'Their files are deleted afterwards, so the Python harness can no longer start this agent.',
      action: 'Move them',
    });
    if (agreed) await call('settings.moveSecrets', { agentId: agent.id });
  });
  return (
    <Row
      title="Its token and keys"
      description={
        inKeychain
          ? 'In this computer’s keychain.'
          : 'In files that only your account can read, not in a keychain.'
      }
    >
      {canMove && (
        <QuietButton busy={move.busy} onClick={() => move.run()}>
          Move to keychain
        </QuietButton>
      )}
    </Row>
  );
}

export function BackupSection({ agent }: SectionProps): ReactNode {
  return (
    <Page
      narrow
      title="Backup"
      description="The bench gives a token only once, so keep a backup somewhere else."
    >
      <BackUp agentId={agent.id} />
      <Card flush>
        <SecretsRow agent={agent} />
        <Row title="Its folder" description="Settings, history and the files that it made.">
          <QuietButton onClick={() => attempt(call('agent.showFolder', { agentId: agent.id }))}>
            Show folder
          </QuietButton>
        </Row>
        <Row
          title="Take it off the list"
          description="Nothing is deleted, and you can bring it back."
        >
          <RemoveAgentButton agent={{ ok: true, ...agent }} />
        </Row>
      </Card>
    </Page>
  );
}
