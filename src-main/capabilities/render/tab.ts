import type { EventEmitter } from 'node:events';
import type { CDPSession } from 'playwright-core';

/** One empty tab, driven by the DevTools protocol. */
export interface Tab {
  send(method: string, params?: object): Promise<unknown>;
  /** Emits the protocol's events by their names. */
  events: EventEmitter;
  /** Prints with backgrounds, on the page's CSS size or else A4, and gives the PDF in base64. */
  print(): Promise<string>;
  close(): Promise<void>;
}

/** What Electron and an installed browser each supply. All else about drawing is shared. */
export interface Browser {
  openTab(): Promise<Tab>;
  processIds(): Promise<number[]>;
}

export type DevTools = Pick<CDPSession, 'send' | 'on'>;

/** The tab's calls and events, with the protocol's types. */
export function devToolsOf(tab: Tab): DevTools {
  return {
    send: (method: string, params?: object) => tab.send(method, params),
    on: tab.events.on.bind(tab.events),
  } as unknown as DevTools;
}
