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

export const RESTART_SECONDS = 10;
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

export function keeperUnit(spec: ServiceSpec): string {
  return `${JSON.stringify({ about: OUR_MARK, ...spec }, null, 2)}\n`;
}

/** By default a task neither starts nor goes on without mains power, and is ended after three days. */
export function taskXml(user: string, command: string[]): string {
  // A trigger that names no user is for every user, which takes an administrator.
  const userId = `<UserId>${escapeXml(user)}</UserId>`;
  const line = escapeXml(command.map((word) => `"${word}"`).join(' '));
  return `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>${OUR_MARK}</Description></RegistrationInfo>
  <Triggers><LogonTrigger>${userId}</LogonTrigger></Triggers>
  <Principals><Principal id="Author">${userId}<LogonType>InteractiveToken</LogonType></Principal></Principals>
  <Settings>
    <MultipleInstancesPolicy>Parallel</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
  </Settings>
  <Actions Context="Author">
    <Exec><Command>conhost.exe</Command><Arguments>--headless ${line}</Arguments></Exec>
  </Actions>
</Task>
`;
}

/** PowerShell lines for a task of the owner's own, which needs no unit. */
export function windowsLines(taskName: string, spec: ServiceSpec): string[] {
  const quoted = (text: string): string => `'${text.replaceAll("'", "''")}'`;
  const variables = Object.entries(spec.environment)
    .filter(([name]) => name !== 'PATH')
    .map(([name, value]) => `set "${name}=${value}" && `);
  const line = `/d /c ${variables.join('')}${spec.command.map((word) => `"${word}"`).join(' ')}`;
  return [
    `$action = New-ScheduledTaskAction -Execute cmd.exe -Argument ${quoted(line)} -WorkingDirectory ${quoted(spec.directory)}`,
    '$trigger = New-ScheduledTaskTrigger -AtLogOn -User $env:USERNAME',
    '$settings = New-ScheduledTaskSettingsSet -RestartCount 999 -RestartInterval (New-TimeSpan -Minutes 1) -ExecutionTimeLimit 0 -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries',
    `Register-ScheduledTask -TaskName ${quoted(taskName)} -Action $action -Trigger $trigger -Settings $settings`,
  ];
}

/** True when a unit of either harness, in any format, names this whole path. */
export function mentionsPath(unit: string, path: string, ignoresCase = false): boolean {
  const inSystemd = path.replaceAll('%', '%%');
  const spellings = [
    path,
    escapeXml(path),
    JSON.stringify(path).slice(1, -1),
    inSystemd,
    JSON.stringify(inSystemd.split('$').join('$$')).slice(1, -1),
  ];
  return spellings.some((spelling) => {
    const pattern = spelling.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
    return new RegExp(`[\\s"'=>]${pattern}/?(["'<]|\\s+-|\\s*$)`, ignoresCase ? 'im' : 'm').test(
      unit,
    );
  });
}

function escapeXml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
