// One use of a rail against a stand-in, as plain data, so that it can be played in another process.
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createRailSetup } from '../../../src-main/settings/rail-setup.ts';
import { railContext } from '../../../src-main/core/rail.ts';
import { createRail } from '../../../src-main/rails/index.ts';
import { childEnvironment, runProgram } from '../../../src-main/system/child-process.ts';
import { systemClock } from '../../../src-main/system/clock.ts';
import type { Rail, RailStatus, SearchReply } from '../../../src-main/runtime/rail.ts';
import {
  type CallEnding,
  callFailureIn,
  endingOf,
  mayBeBilled,
  type Paid,
} from '../../../src-shared/call-endings.ts';
import { modelSettings, type RailName } from '../../../src-shared/config.ts';
import type { Failure } from '../../../src-shared/failure.ts';
import type { ModelRequest } from '../../../src-shared/model.ts';
import type { RailDraft } from '../../../src-shared/rails.ts';
import { scratchEnvironment } from '../environment.ts';
import { type SeenRequest, startStandInModel, type Turn } from '../stand-in-model.ts';

export interface Scene {
  rail: RailName;
  home: string;
  turns?: Turn[];
  /** `{url}` in them stands for the stand-in's address. */
  settings?: RailDraft;
  /** Null removes a variable. */
  env?: Record<string, string | null>;
  invoke?: ModelRequest;
  cancelOnceAsked?: boolean;
  search?: string;
  /** Generates a picture of this, if the rail says that it can. */
  image?: string;
  /** Asks for the status and the models. */
  inspect?: boolean;
  /** Starts the sign-in, and gives up once it has shown its link. */
  signIn?: boolean;
  /** Runs the vendor's program with these arguments in place of the rail's. */
  armed?: { args: string[]; input: string };
}

export interface Outcome {
  requests: SeenRequest[];
  reply?: SearchReply;
  status?: RailStatus;
  models?: string[];
  link?: string;
  /** As base64. */
  image?: string;
  takesPictures?: boolean;
  window?: number;
  failure?: Pick<Failure, 'kind' | 'code' | 'message' | 'retryAt' | 'scope'> & {
    ending: CallEnding;
    mayBeBilled: boolean;
    paid?: Paid;
  };
}

export async function playScene(scene: Scene): Promise<Outcome> {
  const { home, turns = [] } = scene;
  const cancel = new AbortController();
  const { signal } = cancel;
  const giveUp = () => cancel.abort(new Error('Cancelled.'));
  const model = await startStandInModel((_, index) => {
    if (scene.cancelOnceAsked) giveUp();
    return turns[index] ?? turns.at(-1) ?? 'hang';
  });
  const variables = Object.entries({ ...scratchEnvironment(home), ...model.env, ...scene.env });
  const env = Object.fromEntries(
    variables.filter(([, value]) => value !== null),
  ) as NodeJS.ProcessEnv;
  const given = JSON.parse(JSON.stringify(scene.settings ?? {}).replaceAll('{url}', model.url));
  const settings = modelSettings.parse({ ...model.settings[scene.rail], ...given });
  const machine = { home, env, clock: systemClock };
  const outcome: Outcome = { requests: model.requests };
  // The AWS SDK reads the process's own environment.
  const ownEnv = process.env;
  process.env = env;
  let rail: Rail | undefined;
  try {
    rail = await createRail(railContext(settings, machine));
    if (scene.invoke) outcome.reply = (await rail.invoke(scene.invoke, signal)) as SearchReply;
    if (scene.search) outcome.reply = await rail.search?.(scene.search, 2, signal);
    if (scene.image && rail.generateImage && (await rail.canGenerateImage?.()) !== false) {
      const { image, ...reply } = await rail.generateImage(scene.image, signal);
      outcome.reply = reply as SearchReply;
      outcome.image = image && Buffer.from(image).toString('base64');
    }
    if (scene.inspect) {
      outcome.status = await rail.status?.();
      outcome.models = await rail.listModels?.();
    }
    if (scene.signIn) {
      const onLink = (link: string) => {
        outcome.link = link;
        giveUp();
      };
      await createRailSetup(machine).signIn(settings, { signal, onLink });
    }
    if (scene.armed) {
      const program = {
        file: String(settings.binary),
        env: childEnvironment(env, ['CLAUDE_CODE_OAUTH_TOKEN']),
      };
      const args = [...scene.armed.args, ...settings.extra_args];
      await runProgram(program, {
        ...scene.armed,
        args,
        cwd: join(home, 'cli-rail'),
        timeoutMs: 50_000,
      });
    }
  } catch (error) {
    const { kind, code, message, retryAt, scope } = error as Failure;
    const sorted = {
      ending: endingOf(error),
      mayBeBilled: mayBeBilled(error),
      paid: callFailureIn(error)?.paid,
    };
    outcome.failure = { kind, code, message, retryAt, scope, ...sorted };
    if (sorted.ending === 'too-long') outcome.window = await rail?.contextWindow?.();
  } finally {
    outcome.takesPictures = rail?.takesPictures;
    process.env = ownEnv;
    await model.close();
  }
  return outcome;
}

if (process.argv[1] === import.meta.filename) {
  const scene = JSON.parse(await text(process.stdin)) as Scene;
  process.stdout.write(JSON.stringify(await playScene(scene)));
}
