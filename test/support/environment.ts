import { delimiter, dirname, join } from 'node:path';

const INHERITED =
  /^(CI|DISPLAY|XAUTHORITY|LANG|TMPDIR|TEMP|TMP|SystemRoot|ComSpec|PATHEXT|NODE_ENV|TOLL_TEST_.*|ELECTRON_OVERRIDE_DIST_PATH)$/i;

const systemPath =
  process.platform === 'win32' ? [`${process.env.SystemRoot}\\System32`] : ['/usr/bin', '/bin'];

/** An environment with a scratch home and none of this machine's keys, for a test or its child. */
export function scratchEnvironment(home: string): Record<string, string> {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  return {
    ...(Object.fromEntries(inherited) as Record<string, string>),
    PATH: [dirname(process.execPath), ...systemPath].join(delimiter),
    HOME: home,
    USERPROFILE: home,
    TOLL_HARNESS_HOME: join(home, 'toll-harness'),
    TOLL_HARNESS_UPDATE_CHECK: 'off',
    // A port that nothing serves: a test that forgets to name its bench must not reach the live one.
    TOLL_HARNESS_BASE_URL: 'http://127.0.0.1:1',
    DBUS_SESSION_BUS_ADDRESS: 'disabled:',
    AWS_EC2_METADATA_DISABLED: 'true',
  };
}
