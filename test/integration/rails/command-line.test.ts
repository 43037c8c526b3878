import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { loadAgentConfig } from '../../../src-main/config/load.ts';
import { callTool, complete, say } from '../../../src-main/rails/scripted.ts';
import { scratchEnvironment } from '../../support/environment.ts';
import { standInModel } from '../../support/rail-scene.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { DUMMY_KEYS, type SeenRequest, type StandInModel } from '../../support/stand-in-model.ts';

const CLI = join(import.meta.dirname, '../../../src-main/cli/main.ts');
const GOAL = 'Save a checkpoint recording the number 42, then complete with that number.';

function tollHarness(home: string, model: StandInModel, ...args: string[]) {
  const env = { ...scratchEnvironment(home), ...model.env };
  return execa(process.execPath, [CLI, ...args], {
    env,
    extendEnv: false,
    cwd: home,
    reject: false,
  });
}

/** Completes only once it has seen that the save went through. */
function obedient({ body }: SeenRequest) {
  const conversation = JSON.stringify(body.messages ?? body.prompt.split('# Conversation')[1]);
  if (conversation.includes('one word')) return say('ready');
  if (conversation.includes('named ping')) return callTool('ping');
  return /saved\W+true/.test(conversation)
    ? complete('42')
    : callTool('state.save', { checkpoint: { number: 42 } });
}

test.for(['external', 'anthropic', 'openai', 'bedrock'] as const)(
  'run completes a goal on %s',
  async (rail) => {
    const home = scratchFolder();
    const model = await standInModel(obedient);
    writeFileSync(join(home, 'agent.yaml'), stringify({ version: 1, model: model.settings[rail] }));
    const { stdout, stderr, exitCode } = await tollHarness(
      home,
      model,
      'run',
      'agent.yaml',
      '--goal',
      GOAL,
    );
    expect(exitCode, stderr).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({
      status: 'completed',
      result: { summary: '42' },
      checkpoint: { data: { number: 42 } },
      usage: { input_tokens: rail === 'external' ? 0 : 260 },
    });
  },
);

test('bedrock probe reports a model for each maker, signed by the chosen profile', async () => {
  const home = scratchFolder();
  mkdirSync(join(home, '.aws'));
  writeFileSync(
    join(home, '.aws', 'credentials'),
    '[work]\naws_access_key_id=work-key\naws_secret_access_key=dummy',
  );
  const denied = { status: 403, code: 'AccessDeniedException', message: 'Not for you.' };
  const model = await standInModel((request) =>
    request.path.includes('/us.') ? denied : obedient(request),
  );
  const flags = ['--profile', 'work', '--output', 'out/report.json', '--write-configs', 'agents'];
  const { stdout, stderr, exitCode } = await tollHarness(home, model, 'bedrock', 'probe', ...flags);

  expect(exitCode, stderr).toBe(0);
  const works = { invocation_successful: true, tool_use_supported: true, error: null };
  expect(JSON.parse(stdout)).toMatchObject({
    identity: { account: '123456789012', credential_method: 'profile', region: 'us-west-2' },
    results: [
      { intelligence: 'Claude', identifier: 'global.anthropic.claude-opus-4-8', ...works },
      { intelligence: 'Nova', identifier: 'amazon.nova-pro-v1:0', ...works },
    ],
  });
  expect(model.requests.map(({ body }) => body.inferenceConfig.maxTokens)).toEqual([
    8, 8, 64, 8, 64,
  ]);
  expect(model.requests[0]?.headers.authorization).toContain('work-key');
  expect(stdout + stderr).not.toContain(DUMMY_KEYS.AWS_SECRET_ACCESS_KEY);
  expect(readFileSync(join(home, 'out', 'report.json'), 'utf8').trim()).toBe(stdout);
  expect(loadAgentConfig(join(home, 'agents', 'nova', 'agent.yaml')).model).toMatchObject({
    model_id: 'amazon.nova-pro-v1:0',
    profile: 'work',
  });
});

test('bedrock probe exits 2 when no model answers', async () => {
  const model = await standInModel([
    { status: 403, code: 'AccessDeniedException', message: 'No.' },
  ]);
  const { stdout, exitCode } = await tollHarness(
    scratchFolder(),
    model,
    'bedrock',
    'probe',
    '--prefer',
    'nova',
    '--max-providers',
    '1',
  );
  expect(exitCode).toBe(2);
  expect(JSON.parse(stdout).results).toMatchObject([
    { intelligence: 'Nova', invocation_successful: false },
  ]);
});

test('bedrock canary fails a model that completes without saving a checkpoint', async () => {
  const model = await standInModel((request) =>
    request.path.includes('nova') && JSON.stringify(request.body).includes(GOAL)
      ? complete('42')
      : obedient(request),
  );
  const { stdout, exitCode } = await tollHarness(scratchFolder(), model, 'bedrock', 'canary');
  expect(JSON.parse(stdout).canaries).toMatchObject([
    { intelligence: 'Claude', completed: true },
    { intelligence: 'Nova', completed: false, error: expect.stringContaining('without saving') },
  ]);
  expect(exitCode).toBe(2);
});
