// Apart from api.ts, so that a front can find its home before the harness loads.
export { defaultHome } from '../core/machine.ts';
