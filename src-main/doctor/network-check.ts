import type { DoctorCheck } from '../../src-shared/onboarding.ts';
import { benchKindOf, DEFAULT_BENCH_URL, modelsOf } from '../../src-shared/config.ts';
import { codeOf } from '../../src-shared/failure.ts';
import { isCertificateFault, networkCause } from '../../src-shared/network-cause.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { timeLimit } from '../system/abort.ts';
import { fetchThrough } from '../system/network/fetch.ts';
import { hostPortOf, isOwnHost } from '../system/network/hosts.ts';
import { proxyFor } from '../system/network/proxy.ts';

type Finding = Omit<DoctorCheck, 'name'>;

const PATIENCE_MS = 15_000;

const PROXY_FIXES: Record<string, string> = {
  PROXY_SETTING: 'Name the proxy like http://proxy.example.com:8080.',
  PROXY_UNREACHABLE: "Correct HTTPS_PROXY or the system's proxy settings.",
  PROXY_LOGIN: 'Put its login in HTTPS_PROXY, like http://name:password@proxy.example.com:8080.',
  PROXY_REFUSED: 'Ask whoever runs the proxy to allow that host, or list the host in NO_PROXY.',
};

const GUARD_FINDINGS: Record<string, Pick<Finding, 'detail' | 'fix'>> = {
  'fake-address': {
    detail: 'A VPN in fake-IP mode hides where names lead, so the web tools refuse every page.',
    fix: 'Set network.fake_ip to true.',
  },
  'only-proxy-knows': {
    detail: 'Only the proxy can look names up, so the web tools refuse every page.',
    fix: 'Set network.trust_proxy to true.',
  },
};

function proxyCodeIn(error: unknown): string | undefined {
  for (let link = error; link instanceof Error; link = link.cause)
    if (codeOf(link)?.startsWith('PROXY_')) return codeOf(link);
  return undefined;
}

/** Any reply shows that the way is open. A server that is merely down is another check's to report. */
async function faultOnWayTo(
  url: URL,
  env: NodeJS.ProcessEnv,
  signal?: AbortSignal,
): Promise<Finding | undefined> {
  const limit = timeLimit(PATIENCE_MS, signal);
  try {
    await fetchThrough(env)(url.origin, {
      method: 'HEAD',
      redirect: 'manual',
      signal: limit.signal,
    });
    return undefined;
  } catch (error) {
    const fix = isCertificateFault(error)
      ? "If your company inspects traffic, add its certificate authority to the system's store."
      : PROXY_FIXES[proxyCodeIn(error) ?? ''];
    const detail = `${url.host} cannot be reached: ${networkCause(error)}.`;
    return fix ? { status: 'failed', detail, fix } : undefined;
  } finally {
    limit.lift();
  }
}

/** Looks a public name up as the web tools would, and connects to nothing. */
export async function faultOfWebTools(agent: AgentCore, url: URL): Promise<Finding | undefined> {
  const { guardOf } = await import('../host/tools.ts');
  const refusal = await guardOf(agent)
    .check({ ...hostPortOf(url), origin: url.origin })
    .then(() => undefined, codeOf);
  const found = GUARD_FINDINGS[refusal ?? ''];
  const advice = 'Switch that on under Network.';
  return found && { status: 'warning', ...found, remedy: { advice, opens: 'connections' } };
}

/** The proxy and the certificates on the way to the addresses in an agent's settings. */
export async function checkNetwork(
  agent: AgentCore,
  { signal }: { signal?: AbortSignal },
): Promise<Finding | undefined> {
  const config = agent.config();
  const { env } = agent.machine;
  const bench = benchKindOf(config) === 'live' ? config.toll_bench.base_url : undefined;
  const urls = [bench, ...modelsOf(config).map(({ base_url }) => base_url)].flatMap(
    (address) => URL.parse(address ?? '') ?? [],
  );
  for (const url of urls) {
    const fault = await faultOnWayTo(url, env, signal);
    if (fault) return fault;
  }
  const outside = urls.find((url) => !isOwnHost(url));
  const usesWeb = config.providers.web !== 'disabled' || config.providers.browser !== 'disabled';
  const fault = outside && usesWeb ? await faultOfWebTools(agent, outside) : undefined;
  if (fault) return fault;
  const proxy = await proxyFor(outside ?? new URL(DEFAULT_BENCH_URL), env);
  return proxy && { status: 'ok', detail: `It goes through the proxy at ${proxy.host}.` };
}
