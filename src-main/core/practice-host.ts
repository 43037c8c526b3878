import { join } from 'node:path';
import { messageOf } from '../../src-shared/failure.ts';
import type { SharedPracticeBench } from '../practice/index.ts';

function warn(error: unknown): void {
  process.emitWarning(`Practice Bench: ${messageOf(error)}`);
}

/** This home's Practice Bench. It starts when first needed, unless another process serves it. */
export class PracticeHost {
  readonly directory: string;
  #bench: Promise<SharedPracticeBench> | undefined;

  constructor(home: string) {
    this.directory = join(home, 'practice');
  }

  bench(): Promise<SharedPracticeBench> {
    this.#bench ??= import('../practice/index.ts')
      .then(({ openPracticeBench }) =>
        openPracticeBench({ directory: this.directory, onError: warn }),
      )
      .catch((error: unknown) => {
        this.#bench = undefined;
        throw error;
      });
    return this.#bench;
  }

  async url(): Promise<string> {
    return (await this.bench()).url;
  }

  async close(): Promise<void> {
    const bench = await this.#bench?.catch(() => undefined);
    this.#bench = undefined;
    await bench?.close();
  }
}
