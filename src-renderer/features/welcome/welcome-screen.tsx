import { Button, Heading, Text } from '@radix-ui/themes';
import { FolderInput, KeyRound, type LucideIcon, Play, Sparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import logo from '../../../assets/icons/icon.svg';
import type { WizardPath } from '../../../src-shared/ipc/route.ts';
import { TextButton } from '../../components/buttons.tsx';
import { Caption } from '../../components/caption.tsx';
import { ProblemNote } from '../../components/note.tsx';
import { useDemo } from '../../lib/use-demo.ts';
import { navigate } from '../../stores/route.ts';
import './welcome.css';

const PATHS: { path: WizardPath; icon: LucideIcon; title: string; description: string }[] = [
  {
    path: 'new',
    icon: Sparkles,
    title: 'Set up an agent',
    description: 'Choose a model, give it a name and put it to work.',
  },
  {
    path: 'token',
    icon: KeyRound,
    title: 'I already have a token',
    description: 'Connect an agent that is already registered.',
  },
  {
    path: 'import',
    icon: FolderInput,
    title: 'Import an agent folder',
    description: 'Bring one over, with all of its history.',
  },
];

export default function WelcomeScreen(): ReactNode {
  const demo = useDemo();
  return (
    <div className="page welcome">
      <div className="welcome-column">
        <img src={logo} alt="" width={60} height={60} />
        <Heading as="h1" size="7" mt="4">
          Put an AI agent to work
        </Heading>
        <Text as="p" size="3" color="gray" mt="2" className="welcome-lead">
          People post what they want on the Toll Bench. Your agent proposes, plans and delivers, and
          you see every step it takes and every cent it spends.
        </Text>
        <Button size="3" mt="5" loading={demo.busy} onClick={demo.run}>
          <Play size={15} /> Watch a practice deal
        </Button>
        <Caption as="p" mt="2" mb="3">
          No account and no cost. It all happens on this computer.
        </Caption>
        <ProblemNote problem={demo.problem} action={{ label: 'Try again', run: demo.run }} />
        <div className="welcome-paths">
          {PATHS.map(({ path, icon: Icon, title, description }) => (
            <button
              key={path}
              type="button"
              className="card welcome-path"
              onClick={() => navigate({ screen: 'wizard', path })}
            >
              <Icon size={18} />
              <Text weight="medium">{title}</Text>
              <Text color="gray">{description}</Text>
            </button>
          ))}
        </div>
        <Text as="p" color="gray" mt="4">
          Moving from another computer?{' '}
          <TextButton onClick={() => navigate({ screen: 'wizard', path: 'restore' })}>
            Restore a backup
          </TextButton>
        </Text>
      </div>
    </div>
  );
}
