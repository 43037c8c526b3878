import type { Command } from 'commander';
import { linesOfWork } from '../../../src-shared/review.ts';
import { saveReviewFiles } from '../../api/operations/reviews.ts';
import { agentCommand, commandGroup } from '../options.ts';
import { type JsonFlag, oneLine, report } from '../output.ts';
import { withAgent } from '../session.ts';

const ID = 'the id that `inbox` prints';

const VERDICTS = [
  {
    verdict: 'send',
    description: 'let the work go as it is',
    done: 'It goes as soon as the agent runs.',
  },
  {
    verdict: 'return',
    description: 'have the model do it again, as --comment asks',
    done: 'Returned to the model.',
  },
  { verdict: 'drop', description: 'pass on a bid, or park owed work', done: 'Dropped.' },
] as const;

export function register(program: Command): void {
  const review = commandGroup(program, 'review', 'look at work before it goes to the bench');
  agentCommand(review, 'show')
    .description('print the work as the person will read it')
    .argument('<id>', ID)
    .option('--save <folder>', 'copy its files there')
    .option('--json', 'print JSON')
    .action((config: string, id: string, flags: JsonFlag & { save?: string }) =>
      withAgent(config, async (agent) => {
        const work = agent.market.review(id);
        const saved = flags.save ? await saveReviewFiles(agent, work, flags.save) : [];
        const { kind, body, files = [] } = work;
        report(flags, { id, kind, body, files, saved }, () =>
          [...linesOfWork(work), ...saved.map((path) => `Saved ${path}`)].map(oneLine),
        );
      }),
    );
  for (const { verdict, description, done } of VERDICTS)
    agentCommand(review, verdict)
      .description(description)
      .argument('<id>', ID)
      .option('--comment <text>', 'for the model, and for the record')
      .option('--json', 'print JSON')
      .action((config: string, id: string, flags: JsonFlag & { comment?: string }) =>
        withAgent(config, async (agent) => {
          await agent.review(id, verdict, flags.comment);
          report(flags, { id, verdict }, () => done);
        }),
      );

  agentCommand(program, 'note')
    .description("write to a deal's next runs, in Supported mode")
    .argument('<deal>', 'the id of the deal, its proposal or its want')
    .argument('<text>', 'what the model should know')
    .option('--json', 'print JSON')
    .action((config: string, deal: string, text: string, flags: JsonFlag) =>
      withAgent(config, async (agent) => {
        const { seq, want } = await agent.note(deal, text);
        report(flags, { want, sequence: seq }, () => "Saved. The deal's next run reads it.");
      }),
    );
}
