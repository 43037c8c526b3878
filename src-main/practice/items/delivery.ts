import type { Json } from '../refusal.ts';
import type { Offer } from './offers.ts';

/** An offer that has gone out to an agent. */
export interface Delivery extends Pick<Offer, 'key' | 'kind' | 'state' | 'about'> {
  id: string;
  createdAt: string;
  seen: boolean;
  failures: number;
  /** The refs that the agent has asked for. */
  needs: string[];
  /** Why its last answer was refused. */
  problems: Json[];
  refusals?: number;
}
