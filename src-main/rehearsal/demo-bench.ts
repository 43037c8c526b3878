import { codeOf, InputError } from '../../src-shared/failure.ts';
import {
  AlreadyServing,
  type PracticeBench,
  PracticeClient,
  startPracticeBench,
} from '../practice/index.ts';
import type { Machine } from '../core/machine.ts';

/** Serves this home's Practice Bench from this process, and from no other. */
export async function servePracticeBench(
  { practice: { directory } }: Machine,
  { port, bare }: { port?: number; bare?: boolean } = {},
): Promise<Pick<PracticeBench, 'url' | 'close'>> {
  try {
    const settings = { bare: bare === true && ('want-and-deal' as const) };
    return await startPracticeBench({ directory, port, settings });
  } catch (error) {
    if (error instanceof AlreadyServing) {
      const board = await new PracticeClient(directory).board().catch(() => undefined);
      const where = board ? ` at ${board.url}` : '';
      throw new InputError(
        'already_serving',
        `This home's Practice Bench is already served${where}. Use that one, or set TOLL_HARNESS_HOME to another folder.`,
      );
    }
    if (codeOf(error) === 'EADDRINUSE' || codeOf(error) === 'EACCES')
      throw new InputError(
        'port_unusable',
        `Port ${port} is taken or not allowed. Choose another with --port.`,
      );
    throw error;
  }
}
