import { setTimeout as delay } from 'node:timers/promises';
import { z } from 'zod';
import { InputError } from '../../../src-shared/failure.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import {
  type Capability,
  defineCapability,
  type ToolContext,
  type ToolOutcome,
} from '../../runtime/capability.ts';
import { keepPicture } from '../files/show.ts';
import { parse } from '../formats/parser.ts';
import { createAddressGuard, endpointOf, parseWebUrl } from '../network/address-guard.ts';
import type { SecretAccess } from '../secret-access.ts';
import { firstLine } from '../text/first-line.ts';
import { untilAborted } from '../../system/abort.ts';
import type { LocalBrowser } from './local-browser.ts';
import type { RunPage } from './run-page.ts';
import { takeScreenshot } from './screenshot.ts';
import { logged } from '../../system/log.ts';

/** A page whose script never yields answers nothing, not even with a timeout. */
const FROZEN_AFTER_MS = 60_000;
const SCREENSHOT_WAIT_MS = 30_000;

const ref = z.string();
const submit = z.boolean().default(false).describe('Press Enter');

async function keepScreenshot(
  browser: LocalBrowser,
  page: RunPage,
  { run, callId, name, signal }: ToolContext,
): Promise<Buffer | undefined> {
  const patience = AbortSignal.timeout(SCREENSHOT_WAIT_MS);
  const bytes = await untilAborted(
    untilAborted(takeScreenshot(page.current(), browser.scrub), patience),
    signal,
  ).catch(logged('Taking a screenshot'));
  if (!bytes) return undefined;
  const path = `${name}.jpg`;
  const mediaType = 'image/jpeg';
  await run.keepFile({ path, bytes, mediaType, role: 'screenshot', inFolder: false, callId });
  return bytes;
}

/** Does one thing on the run's page, keeps a screenshot, and says where the page is now. */
async function act(
  browser: LocalBrowser,
  context: ToolContext,
  action: (page: RunPage) => Promise<JsonObject>,
  view = false,
): Promise<ToolOutcome> {
  const page = await browser.pageOf(context.run);
  const frozen = AbortSignal.timeout(FROZEN_AFTER_MS);
  let output: JsonObject;
  try {
    output = await untilAborted(untilAborted(action(page), frozen), context.signal);
  } catch (error) {
    context.signal.throwIfAborted();
    if (frozen.aborted) {
      await browser.closePage(context.run);
      throw new InputError('page-frozen', 'The page stopped responding and was closed.');
    }
    output = { error: firstLine(error) };
  }
  const bytes = page.isOpen() ? await keepScreenshot(browser, page, context) : undefined;
  if (page.isOpen()) output.url = page.current().url();
  const notes = page.takeHappenings();
  if (notes.length > 0) output.notes = notes;
  const outcome = { output: browser.scrub(output), isError: 'error' in output };
  if (!view || !bytes) return outcome;
  const { view: picture } = await parse('viewOfPicture', { bytes }, context.signal);
  return { ...outcome, pictures: [await keepPicture(context, picture, { name: 'The open page' })] };
}

function typeInto(
  browser: LocalBrowser,
  field: { ref: string; text: string; submit: boolean },
  context: ToolContext,
): Promise<ToolOutcome> {
  return act(browser, context, async (page) => {
    await page.type(field.ref, field.text, field.submit);
    return { typed: field.ref, submitted: field.submit };
  });
}

function typeSecretTool(browser: LocalBrowser, secrets: SecretAccess): Capability {
  return defineCapability({
    name: 'browser.type_secret',
    description: 'Put one of your own AGENT_* secrets into a field, without seeing it.',
    reach: 'outside',
    input: z.strictObject({ ref, secret_name: z.string(), submit }),
    execute: async ({ secret_name: name, ...field }, context) =>
      typeInto(browser, { ...field, text: await secrets.own(name, context.run.subject) }, context),
  });
}

/** `browser.*`. Whoever made the browser closes it. */
export function browserTools(browser: LocalBrowser): Capability[] {
  const { secrets, guard = createAddressGuard() } = browser.options;
  return [
    defineCapability({
      name: 'browser.open',
      description: 'Open a page that has a form or needs scripts; then call browser.observe.',
      reach: 'read-only',
      input: z.strictObject({ url: z.string() }),
      async execute(args, context) {
        const url = parseWebUrl(args.url);
        // The proxy would refuse it too, but only after a browser had been started for nothing.
        await guard.check(endpointOf(url));
        await secrets?.learnOwn();
        await untilAborted(browser.openPage(context.run), context.signal);
        return act(browser, context, (page) => page.open(url));
      },
    }),
    defineCapability({
      name: 'browser.observe',
      version: '1.2',
      description:
        "Read the page's text, and its links, buttons and fields with a ref for each. For more " +
        'text pass next_offset as offset; view shows you the page.',
      reach: 'read-only',
      input: z.strictObject({ offset: z.int().min(0).default(0), view: z.boolean().optional() }),
      execute: ({ offset, view }, context) =>
        act(browser, context, (page) => page.observe(offset), view),
    }),
    defineCapability({
      name: 'browser.click',
      description: 'Click an element, by its ref from the latest browser.observe.',
      reach: 'outside',
      input: z.strictObject({ ref }),
      execute: (args, context) =>
        act(browser, context, async (page) => {
          await page.click(args.ref);
          return { clicked: args.ref };
        }),
    }),
    defineCapability({
      name: 'browser.type',
      description: "Replace a field's text, or choose the option of a select that has this text.",
      reach: 'outside',
      input: z.strictObject({ ref, text: z.string(), submit }),
      execute: (field, context) => typeInto(browser, field, context),
    }),
    ...(secrets ? [typeSecretTool(browser, secrets)] : []),
    defineCapability({
      name: 'browser.wait',
      description: 'Give the page time to change.',
      reach: 'read-only',
      input: z.strictObject({ seconds: z.number().min(0).max(30) }),
      execute: ({ seconds }, context) =>
        act(browser, context, () =>
          delay(seconds * 1000, { waited_seconds: seconds }, { signal: context.signal }),
        ),
    }),
  ];
}
