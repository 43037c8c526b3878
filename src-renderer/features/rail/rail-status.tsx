import { Spinner } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import type { ArgsOf } from '../../../src-shared/ipc/index.ts';
import type { RailDetection } from '../../../src-shared/rails.ts';
import { CodeBlock } from '../../components/code-block.tsx';
import { ExternalLink, openLink } from '../../components/external-link.tsx';
import { JobProgress } from '../../components/job-progress.tsx';
import { Note, NoteButton, ProblemNote } from '../../components/note.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call } from '../../lib/ipc.ts';
import { type Job, useInlineJob } from '../../lib/use-action.ts';
import type { Query } from '../../lib/use-query.ts';
import { confirm } from '../../stores/confirm.ts';
import { QuietButton } from '../../components/inputs.tsx';

export type RailTarget = ArgsOf<'rail.detect'>;

/** Shown while the vendor's program waits for the owner in their browser. */
export function SigningIn({ job }: { job: Job<[]> }): ReactNode {
  const link = job.progress?.label;
  return (
    <div className="note">
      <Spinner />
      <span className="grow">Finish signing in, in your browser.</span>
      {link && <QuietButton onClick={() => openLink(link)}>Open the page</QuietButton>}
      <QuietButton onClick={() => job.cancel()}>Cancel</QuietButton>
    </div>
  );
}

function agreesToInstall({ installCommand, helpUrl }: RailDetection): Promise<boolean> {
  return confirm({
    title: 'Run the vendor’s installer?',
    body: 'This downloads the vendor’s own install script and runs it on this computer.',
    action: 'Install',
    detail: (
      <div className="stack">
        <CodeBlock value={installCommand} />
        {helpUrl && <ExternalLink href={helpUrl}>Other ways to install it</ExternalLink>}
      </div>
    ),
  });
}

/** The rail's own words end in a command to type, which the button makes needless. */
function inOwnersWords({ next, version, detail }: RailDetection): string {
  if (next === 'sign-in')
    return 'Its program is installed. Sign in to your account in your browser.';
  if (next === 'install' && !version)
    return 'Its program is not on this computer yet. Install it, then sign in.';
  return detail.replace(/ Please update it in the app.*/, '');
}

/** What was found of a subscription's program, with the button for what is missing. */
export function RailStatus(props: { target: RailTarget; query: Query<RailDetection> }): ReactNode {
  const { target, query } = props;
  const { data: detection } = query;
  const refresh = (): void => query.refresh();
  const install = useInlineJob((jobId) =>
    call('rail.install', { ...target, jobId }).finally(refresh),
  );
  const signIn = useInlineJob((jobId) =>
    call('rail.signIn', { ...target, jobId }).finally(refresh),
  );

  if (install.busy) return <JobProgress job={install} />;
  if (signIn.busy) return <SigningIn job={signIn} />;
  if (query.problem)
    return <ProblemNote problem={query.problem} action={{ label: 'Look again', run: refresh }} />;
  if (!detection) return <Note>Looking on this computer…</Note>;

  const missing = detection.next === 'install';
  const label = missing
    ? detection.version
      ? 'Update'
      : 'Install'
    : detection.signedIn
      ? 'Sign in again'
      : 'Sign in';
  const act = (): void =>
    missing ? void agreesToInstall(detection).then((yes) => yes && install.run()) : signIn.run();
  return (
    <>
      <Note
        tone={detection.next === 'test' ? 'good' : 'info'}
        action={<NoteButton onClick={act}>{label}</NoteButton>}
      >
        <StrangerText text={inOwnersWords(detection)} />
      </Note>
      <ProblemNote problem={install.problem ?? signIn.problem} />
    </>
  );
}
