import type { JsonObject } from '../json.ts';
import type { NewNotice } from '../notice.ts';

export interface OwnerEvents {
  /** Anything that the owner did to the agent: a pause, a reset, a changed setting. */
  'owner.action': { action: string; summary: string; detail?: JsonObject };
  /** A step of the agent's own life: registered, reachable, imported, restored. */
  'agent.milestone': { milestone: string; summary: string; detail?: JsonObject };
  'notice.raised': NewNotice;
  'notice.cleared': { key: string; title: string };
}
