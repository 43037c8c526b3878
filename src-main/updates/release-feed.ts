import semver from 'semver';
import { isObject, parseJson } from '../../src-shared/json.ts';
import { USER_AGENT } from '../../src-shared/product.ts';
import { getFollowing } from '../system/network/fetch.ts';

const LARGEST_FEED_CHARACTERS = 4_000_000;

/**
 * The newest version that a feed names. It may be JSON with `version`, a GitHub release, an npm
 * package document, or electron-builder's `latest.yml`.
 */
export async function readLatestVersion(
  url: string,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<string> {
  const response = await getFollowing(url, { signal, headers: { 'User-Agent': USER_AGENT } }, env);
  if (!response.ok || !response.body) throw new Error(`it answered ${response.status}`);
  let text = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (text.length > LARGEST_FEED_CHARACTERS) throw new Error('it is too large');
  }
  const version = semver.clean(String(versionIn(text)), { loose: true });
  if (!version) throw new Error('it names no version');
  return version;
}

function versionIn(text: string): unknown {
  const feed = parseJson(text);
  if (!isObject(feed)) return /^version:\s*["']?([^\s"']+)/m.exec(text)?.[1];
  const tags = isObject(feed['dist-tags']) ? feed['dist-tags'] : {};
  return feed.version ?? feed.latest_version ?? feed.tag_name ?? tags.latest;
}
