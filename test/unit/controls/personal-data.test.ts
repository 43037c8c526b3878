import { expect, test } from 'vitest';
import { personalData } from '../../../src-main/controls/personal-data.ts';

test.for([
  ['a.b+c@mail.example', 'EMAIL_ADDRESS'],
  ['(503) 555-0100', 'PHONE_NUMBER'],
  ['+44 20 7946 0958', 'PHONE_NUMBER'],
  ['4111-1111-1111-1111', 'CREDIT_CARD'],
  ['078-05-1120', 'US_SSN'],
  ['046 454 286', 'CA_SIN'],
  ['192.0.2.7', 'IP_ADDRESS'],
  ['2001:db8::1', 'IP_ADDRESS'],
  ['https://site.example/a?b=c', 'URL'],
  ['GB82 WEST 1234 5698 7654 32', 'IBAN_CODE'],
])('masks %s as %s', ([value, kind]) => {
  expect(personalData().check([`It is ${value}.`])).toMatchObject({
    action: 'transform',
    texts: [`It is [${kind}].`],
  });
});

test.for([
  '4111-1111-1111-1112',
  '123 456 789',
  '2026-12-01 at 10:30:15',
  '999.1.1.1',
  '$1,500.00',
])('leaves %s', (text) => {
  expect(personalData().check([text])).toEqual({ action: 'allow' });
});

test('takes patterns of its own, a choice of kinds, and can block', () => {
  const guard = personalData({ kinds: [], custom: { BADGE: /B-\d+/ }, block: true });
  expect([guard.check(['a@b.example']), guard.check(['B-12'])]).toEqual([
    { action: 'allow' },
    { action: 'block', reason: 'found BADGE' },
  ]);
});
