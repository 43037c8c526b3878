import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createRailSetup } from '../../../src-main/settings/rail-setup.ts';
import { createRail } from '../../../src-main/rails/index.ts';
import { say } from '../../../src-main/rails/scripted.ts';
import { writeProgram } from '../../support/program.ts';
import {
  bareMachine,
  contextOf,
  NEVER_CANCELLED,
  requestFor,
  standInModel,
} from '../../support/rail-scene.ts';

describe('choosing a rail', () => {
  test('a bare machine gets six cards, each with its next step', async () => {
    const cards = await createRailSetup(bareMachine()).detectAll();
    expect(Object.fromEntries(cards.map(({ rail, next }) => [rail, next]))).toEqual({
      claude_code: 'install',
      codex: 'install',
      anthropic: 'add-key',
      openai: 'add-key',
      bedrock: 'add-key',
      external: 'choose-command',
    });
    expect(cards[0]?.installCommand).toContain('claude.ai/install');
  });

  test('keys and AWS profiles on the machine are found, and no key is shown', async () => {
    const machine = bareMachine({ ANTHROPIC_API_KEY: 'dummy-anthropic-key' });
    mkdirSync(join(machine.home, '.aws'));
    writeFileSync(
      join(machine.home, '.aws', 'config'),
      '[profile work]\r\n[sso-session corp]\r\n[default]\r\n',
    );
    const cards = await createRailSetup(machine).detectAll();
    expect(cards.filter(({ next }) => next === 'test')).toMatchObject([
      { rail: 'anthropic' },
      { rail: 'bedrock', profiles: ['work', 'default'] },
    ]);
    expect(JSON.stringify(cards)).not.toContain('dummy');
  });

  test.for(['anthropic', 'openai', 'bedrock'] as const)(
    'Test on %s makes one call with the pasted key',
    async (rail) => {
      const model = await standInModel([say('ready')]);
      const base_url = rail === 'bedrock' ? model.env.AWS_ENDPOINT_URL_BEDROCK_RUNTIME : model.url;
      const draft = { ...model.settings[rail], base_url, profile: '' };
      const result = await createRailSetup(bareMachine()).test(draft, { key: ' pasted-key\n' });
      expect(result).toMatchObject({ ok: true, reply: 'ready', usage: { output_tokens: 7 } });
      expect(model.requests).toHaveLength(1);
      expect(JSON.stringify(model.requests[0]?.headers)).toMatch(/pasted-key"/);
    },
  );

  test('what goes wrong comes back as a sentence', async () => {
    const rails = createRailSetup(bareMachine());
    const local = { adapter: 'openai', model_id: 'llama3', base_url: 'localhost:1' } as const;
    expect(await rails.test(local)).toMatchObject({ ok: false, problem: { code: 'bad_address' } });
    expect(await rails.test({ ...local, max_tokens: -1 })).toMatchObject({
      problem: { message: expect.stringContaining('max_tokens') },
    });
    expect(await rails.listModels({ ...local, base_url: 'http://127.0.0.1:1' })).toMatchObject({
      models: [],
      problem: { code: 'unreachable' },
    });
  });

  test.skipIf(process.platform === 'win32')(
    'Install and Sign in lead from nothing to a ready subscription',
    async () => {
      const machine = bareMachine();
      const { home } = machine;
      const claude = writeProgram(
        join(home, 'download'),
        `case "$*" in
        --help) echo --tools --strict-mcp-config --safe-mode --setting-sources --disable-slash-commands --no-session-persistence;;
        'auth login') echo 'Visit https://sign-in.example/start to go on'; : > ~/signed-in;;
        'auth status') [ -e ~/signed-in ] && echo '{"loggedIn": true}';;
      esac`,
      );
      writeProgram(join(home, 'bin', 'bash'), 'exec /bin/bash "$@"');
      writeProgram(
        join(home, 'bin', 'curl'),
        `echo '/bin/mkdir -p ~/.local/bin; /bin/cp ${claude} ~/.local/bin/claude; echo Installed'`,
      );
      const rails = createRailSetup(machine);
      const draft = { adapter: 'claude_code' } as const;
      const shown: string[] = [];
      const show = (text: string) => void shown.push(text.trim());

      expect(await rails.install(draft, { onOutput: show })).toMatchObject({ next: 'sign-in' });
      expect(await rails.signIn(draft, { onLink: show })).toMatchObject({
        next: 'test',
        signedIn: true,
      });
      expect(shown).toEqual(['Installed', 'https://sign-in.example/start']);

      writeProgram(join(home, 'bin', 'curl'), 'echo "Could not resolve host" >&2; exit 6');
      await expect(rails.install({ adapter: 'codex' })).rejects.toThrow(
        /installer failed.*resolve host/,
      );
    },
  );
});

describe('a rail from a module', () => {
  function load(source: string) {
    const context = contextOf({
      adapter: 'module',
      module: './rail.mjs',
      options: { word: 'Hi.' },
    });
    writeFileSync(join(context.directory, 'rail.mjs'), source);
    return createRail(context);
  }

  test('gets its options, and may leave out what it does not know', async () => {
    const rail = await load(
      `export default ({ word }) => ({ name: 'mine', model: 'm', invoke: () => ({ text: word }) })`,
    );
    const reply = await rail.invoke(requestFor('Go.'), NEVER_CANCELLED);
    expect(reply).toMatchObject({ text: 'Hi.', toolCalls: [], cost: { usd: null } });
  });

  test.for([
    ['export const rail = 1', /default export/],
    [`export default { name: 'mine', model: 'm' }`, /no invoke\(\)/],
    ['export default { invoke() {} }', /no "name"/],
    [`throw new Error('Broken\\nbadly')`, /could not be loaded \(Broken\)/],
  ] as const)('that does not fit is refused in one line: %s', async ([source, words]) => {
    const error = await load(source).catch((thrown) => thrown);
    expect(error).toMatchObject({
      name: 'InputError',
      message: expect.stringMatching(/^model\.module: .*$/),
    });
    expect(error.message).toMatch(words);
  });
});
