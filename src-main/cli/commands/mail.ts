import type { Command } from 'commander';
import type { MailThread } from '../../../src-shared/apart.ts';
import type { Agent } from '../../api/operations/agents.ts';
import { agentCommand, commandGroup, examples } from '../options.ts';
import { type JsonFlag, oneLine, report } from '../output.ts';
import { agentAction, withAgent } from '../session.ts';

const readerOf = ({ want }: MailThread): string =>
  want === null ? 'goals only' : `the deal of want ${want}`;

async function list({ market }: Agent, flags: JsonFlag): Promise<void> {
  const mail = await market.mail();
  const threads = mail.threads.map((thread) =>
    oneLine(`${thread.id}  ${thread.subject ?? '(no subject)'}: ${readerOf(thread)}`),
  );
  const deals = mail.deals.map(({ want, title }) => oneLine(`${want}  ${title}`));
  report(flags, mail, () => [
    ...(threads.length > 0 ? threads : ['The mailbox has no threads.']),
    ...(deals.length > 0 ? ['', 'Open deals:', ...deals] : []),
  ]);
}

function assign(config: string, thread: string, deal: string, flags: JsonFlag): Promise<void> {
  return withAgent(config, async ({ market }) => {
    const assigned = await market.assignMail(thread, deal === 'none' ? null : deal);
    report(flags, assigned, () => `The thread is now for ${readerOf(assigned)}.`);
  });
}

export function register(program: Command): void {
  const mail = commandGroup(program, 'mail', 'see and change which deal may read a mail thread');
  agentCommand(mail, 'list')
    .description("list the threads of the bench's mailbox, each with its deal")
    .option('--json', 'print JSON')
    .action(agentAction(list));
  agentCommand(mail, 'assign')
    .description('give a thread to one deal')
    .argument('<thread>', 'the id of the thread')
    .argument('<deal>', 'the id of a want, a proposal or a deal; none leaves it to goals')
    .option('--json', 'print JSON')
    .addHelpText('after', examples(['mail assign wren th-12 w-77', 'let that deal read it']))
    .action(assign);
}
