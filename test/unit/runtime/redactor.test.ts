import { expect, test } from 'vitest';
import { createRedactor } from '../../../src-main/runtime/redactor.ts';

test('masks values under credential names at any depth, and leaves look-alikes', () => {
  const kept = {
    max_tokens: 5,
    input_tokens: 9,
    secretary: 'Al',
    secret_name: 'AGENT_A',
    idempotency_key: 'k',
  };
  const given = {
    ...kept,
    rows: [{ 'X-Api-Key': 'a', Authorization: 'b', rest_token: 'c', password: 1234 }],
  };
  expect(createRedactor().redact(given)).toEqual({
    ...kept,
    rows: [
      {
        'X-Api-Key': '[REDACTED]',
        Authorization: '[REDACTED]',
        rest_token: '[REDACTED]',
        password: '[REDACTED]',
      },
    ],
  });
});

test.for([
  `sk-ant-${'a1'.repeat(12)}`,
  `ghp_${'a'.repeat(30)}`,
  `AKIA${'A'.repeat(16)}`,
  'Bearer abc123def456ghi789',
  `eyJ${'a'.repeat(10)}.${'b'.repeat(10)}.${'c'.repeat(10)}`,
  '-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----',
])('masks the shape of %s inside text', (secret) => {
  expect(createRedactor().redact(`before ${secret} after`)).toBe('before [REDACTED] after');
});

test('leaves ordinary prose alone', () => {
  const prose = 'The bearer responsibilities of a task-management-and-planning role';
  expect(createRedactor().redact(prose)).toBe(prose);
});

test('removes a known secret however a server echoes it', () => {
  const secret = 'p@ss "word"/1+2';
  const redactor = createRedactor();
  redactor.learn('PW', secret);
  const echoes = [
    secret,
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret),
    btoa(secret),
  ];
  expect(redactor.scrub({ echoes, [secret]: 1 })).toEqual({
    echoes: Array(4).fill('[secret:PW]'),
    '[secret:PW]': 1,
  });
});
