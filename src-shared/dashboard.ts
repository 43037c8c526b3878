// The dashboard is the app's window, served to a browser.
import type { Reply } from './ipc/bridge.ts';

export const DEFAULT_PORT = 8655;
export const SIGN_IN_PATH = '/sign-in';
export const LINK_MINUTES = 15;
export const SESSION_DAYS = 30;
export const LARGEST_COMMAND_BYTES = 64 * 2 ** 20;
export const LARGEST_UPLOAD_BYTES = 4 * 2 ** 30;
/** An open response says something this often, so that no proxy takes it for dead. */
export const KEEP_ALIVE_MS = 20_000;

export interface DashboardOptions {
  /** 0 is any free port. */
  port?: number;
  host?: string;
  /** The address that goes into links. */
  publicUrl?: string;
  /** A reverse proxy in front of it speaks HTTPS. */
  behindProxy?: boolean;
  tls?: { certFile: string; keyFile: string } | 'self-signed';
}

/** Who can reach the dashboard that the desktop app serves. */
export const DASHBOARD_REACHES = ['off', 'computer', 'network', 'proxy'] as const;

export interface DashboardSwitch {
  reach: (typeof DASHBOARD_REACHES)[number];
  port: number;
  publicUrl: string;
}

export interface DashboardState extends DashboardSwitch {
  /** Set while it is served. */
  url?: string;
  /** SHA-256 of its own certificate, for the owner to compare with their browser's warning. */
  fingerprint?: string;
  problem?: string;
}

/** A browser that is signed in. Times are epoch milliseconds. */
export interface DashboardSession {
  id: string;
  device: string;
  signedInAt: number;
  lastUsedAt: number;
  expiresAt: number;
}

export interface FileRequest {
  id: string;
  title: string;
  what: 'file' | 'files' | 'folder';
  extensions: string[];
}

/** A command's response is lines of these, and its reply is the last. */
export type CommandLine =
  | { type: 'pick'; request: FileRequest }
  | { type: 'download'; url: string }
  | { type: 'reveal'; path: string }
  | { type: 'reply'; reply: Reply<unknown> };
