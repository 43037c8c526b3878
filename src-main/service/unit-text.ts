import { childEnvironment } from '../system/child-process.ts';
import { splitProxyLogins } from '../system/network/stored-login.ts';
import { isSensitiveKey } from '../runtime/secret-names.ts';

/** What a service manager needs to know to keep one agent's worker running. */
export interface ServiceSpec {
  agentName: string;
  command: string[];
  directory: string;
  environment: Record<string, string>;
}

/** Tells our units from those of the Python harness, which have the same names. */
export const OUR_MARK = 'Written by Toll Harness Desktop';

const RESTART_SECONDS = 10;
const CARRIED =
  /^(PATH|AWS_PROFILE|AWS_REGION|AWS_DEFAULT_REGION|CLAUDE_CONFIG_DIR|CODEX_HOME|NO_PROXY|no_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|CODEX_CA_CERTIFICATE|TOLL_HARNESS_\w+)$/;
const SECRET_WORD = /(^|_)(TOKEN|KEY|SECRET|PASSWORD|CREDENTIALS?|AUTH)(_|$)/;
const ADDRESS_WITH_SECRET = /:\/\/[^/]*@|:\/\/.*\?/;

/** The variables that a service needs from the owner's shell. A unit never holds a secret. */
export function carriedEnvironment(env: NodeJS.ProcessEnv): Record<string, string> {
  const carried: Record<string, string> = {};
  for (const [name, value] of Object.entries(childEnvironment(env))) {
    if (!value || !CARRIED.test(name)) continue;
    if (isSensitiveKey(name) || SECRET_WORD.test(name) || ADDRESS_WITH_SECRET.test(value)) continue;
    carried[name] = value;
  }
  return { ...carried, ...splitProxyLogins(env).variables };
}

export function systemdUnit(spec: ServiceSpec): string {
  const literal = (text: string): string => text.replaceAll('%', '%%');
  const quoted = (text: string): string => literal(JSON.stringify(text));
  // systemd expands $ in the arguments, and not in the program's own path.
  const words = spec.command.map((word, index) => (index ? word.split('$').join('$$') : word));
  return [
    `# ${OUR_MARK}`,
    '[Unit]',
    `Description=Toll Harness agent (${literal(spec.agentName.replace(/\p{Cc}/gu, ' '))})`,
    'StartLimitIntervalSec=0',
    '',
    '[Service]',
    'Type=simple',
    `WorkingDirectory=${literal(spec.directory.replace(/\p{Cc}/gu, ' '))}`,
    ...Object.entries(spec.environment).map(
      ([name, value]) => `Environment=${quoted(`${name}=${value}`)}`,
    ),
    `ExecStart=${words.map(quoted).join(' ')}`,
    'Restart=on-failure',
    `RestartSec=${RESTART_SECONDS}`,
    // The worker ends its own children, so that their work stays resumable.
    'KillMode=mixed',
    '',
    '[Install]',
    'WantedBy=default.target',
    '',
  ].join('\n');
}

export function launchdPlist(label: string, spec: ServiceSpec): string {
  const string = (text: string): string => `<string>${escapeXml(text)}</string>`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">',
    `<!-- ${OUR_MARK} -->`,
    '<plist version="1.0">',
    '<dict>',
    `  <key>Label</key>${string(label)}`,
    '  <key>ProgramArguments</key>',
    '  <array>',
    ...spec.command.map((word) => `    ${string(word)}`),
    '  </array>',
    `  <key>WorkingDirectory</key>${string(spec.directory)}`,
    '  <key>EnvironmentVariables</key>',
    '  <dict>',
    ...Object.entries(spec.environment).map(
      ([name, value]) => `    <key>${name}</key>${string(value)}`,
    ),
    '  </dict>',
    '  <key>RunAtLoad</key><true/>',
    '  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>',
    `  <key>ThrottleInterval</key><integer>${RESTART_SECONDS}</integer>`,
    '</dict>',
    '</plist>',
    '',
  ].join('\n');
}

/** PowerShell lines that start the worker at login. Windows has no user services. */
export function windowsLines(taskName: string, spec: ServiceSpec): string[] {
  const quoted = (text: string): string => `'${text.replaceAll("'", "''")}'`;
  const variables = Object.entries(spec.environment)
    .filter(([name]) => name !== 'PATH')
    .map(([name, value]) => `set "${name}=${value}" && `);
  const line = `/d /c ${variables.join('')}${spec.command.map((word) => `"${word}"`).join(' ')}`;
  return [
    `$action = New-ScheduledTaskAction -Execute cmd.exe -Argument ${quoted(line)} -WorkingDirectory ${quoted(spec.directory)}`,
    '$trigger = New-ScheduledTaskTrigger -AtLogOn -User $env:USERNAME',
    '$settings = New-ScheduledTaskSettingsSet -RestartCount 999 -RestartInterval (New-TimeSpan -Minutes 1) -ExecutionTimeLimit 0',
    `Register-ScheduledTask -TaskName ${quoted(taskName)} -Action $action -Trigger $trigger -Settings $settings`,
  ];
}

/** True when a unit of either harness, in either format, names this whole path. */
export function mentionsPath(unit: string, path: string): boolean {
  const inSystemd = path.replaceAll('%', '%%');
  const spellings = [
    path,
    escapeXml(path),
    inSystemd,
    JSON.stringify(inSystemd.split('$').join('$$')).slice(1, -1),
  ];
  return spellings.some((spelling) => {
    const pattern = spelling.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
    return new RegExp(`[\\s"'=>]${pattern}/?(["'<]|\\s+-|\\s*$)`, 'm').test(unit);
  });
}

function escapeXml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
