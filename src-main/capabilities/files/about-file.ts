import { InputError } from '../../../src-shared/failure.ts';

/** Opens a refusal with `outcome`, since the parser knows the cause but not the file's name. */
export async function aboutFile<Result>(outcome: string, work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.code, `${outcome} ${error.message}`);
  }
}
