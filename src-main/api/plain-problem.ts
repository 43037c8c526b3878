import { type Problem, toProblem } from '../../src-shared/failure.ts';

const FULL = 'its disk is full. Free some space and try again.';
const FORBIDDEN =
  'your account is not allowed to. Choose another place, or change its permissions.';

const CAUSES: Record<string, string> = {
  ENOENT: 'it or its folder is not there. Check that its drive is connected.',
  ENOSPC: FULL,
  EDQUOT: FULL,
  EACCES: FORBIDDEN,
  EPERM: FORBIDDEN,
  EROFS: 'its disk is read-only. Choose another place.',
  EISDIR: 'it is a folder. Choose a file.',
  EBUSY: 'another program has it open. Close that and try again.',
};

/** Says a file system's error, such as "ENOSPC: no space left on device, write", in an owner's words. */
export function plainProblem(error: unknown): Problem {
  const problem = toProblem(error);
  const cause = CAUSES[problem.code];
  if (!cause || !problem.message.startsWith(`${problem.code}:`)) return problem;
  const { path = 'the file' } = error as NodeJS.ErrnoException;
  return { ...problem, message: `Cannot use ${path}: ${cause}` };
}
