import manifest from '../package.json' with { type: 'json' };

export const VERSION: string = manifest.version;

/** Our name on the wire. */
export const USER_AGENT = `${manifest.name}/${VERSION}`;

/** Where this build looks for newer releases. Blank means that it does not look. */
export const RELEASE_FEED: string = (manifest as { releaseFeed?: string }).releaseFeed ?? '';

/** Starts the app as a process that only draws pages for its parent. */
export const RENDER_MODE = '--render-pages';

/** As the bench is told it, and as setup writes it into `agent.harness`. */
export const HARNESS_NAME = 'Toll Harness Desktop';
