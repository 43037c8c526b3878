import { expect, test } from 'vitest';
import {
  forgetCheck,
  recentCheck,
  rememberCheck,
} from '../../../src-renderer/features/audit/recent-checks.ts';

const MINUTE = 60_000;

function checked(events: number, ok = true) {
  const head = { seq: events, hash: '' };
  const verification = {
    ok,
    fault: null,
    events,
    parts: 0,
    artifacts: 0,
    head,
    marks: {},
    notes: [],
  };
  rememberCheck('wren', { verification, at: 0 });
}

test('a long journal is not checked again within the hour, unless the owner asks', () => {
  checked(500_000);
  expect(recentCheck('wren', 59 * MINUTE)).toMatchObject({ at: 0 });
  expect(recentCheck('wren', 60 * MINUTE)).toBeUndefined();
  expect(recentCheck('moth', MINUTE)).toBeUndefined();
  forgetCheck('wren');
  expect(recentCheck('wren', MINUTE)).toBeUndefined();
});

test('a short or a broken journal is always checked afresh', () => {
  checked(500);
  expect(recentCheck('wren', MINUTE)).toBeUndefined();
  checked(500_000, false);
  expect(recentCheck('wren', MINUTE)).toBeUndefined();
});
