/** Reading untrusted JSON the way the bench does, and making ids, hashes and times. */
import { createHash, randomBytes } from 'node:crypto';
import { refuse, type Json } from './refusal.ts';

export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;
export const MIB = 1024 * 1024;

export const newId = (prefix: string): string => `${prefix}-${randomBytes(6).toString('hex')}`;
export const newSecret = (): string => randomBytes(24).toString('hex');
export const sha256 = (data: string | Uint8Array): string =>
  createHash('sha256').update(data).digest('hex');
export const iso = (time: number): string => new Date(time).toISOString();
export const isoOrNull = (time: number | null): string | null => (time === null ? null : iso(time));

export function isObject(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export const objectOf = (value: unknown): Json => (isObject(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown): string => (typeof value === 'string' ? value.trim() : '');

/** The bench counts code points, not UTF-16 units. */
export const lengthOf = (text: string): number => Array.from(text).length;

export function isOneOf<T>(choices: readonly T[], value: unknown): value is T {
  return choices.includes(value as T);
}

export function isWhole(value: unknown, min: number, max = Infinity): value is number {
  return typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max;
}

export function isChance(value: unknown): value is number {
  return typeof value === 'number' && value > 0 && value < 1;
}

export function isWebAddress(value: unknown): value is string {
  return typeof value === 'string' && /^https?:\/\//i.test(value) && URL.canParse(value);
}

export const isEmail = (value: unknown): boolean =>
  /^[^\s@]+@[^\s@.]+(\.[^\s@.]+)+$/.test(textOf(value));

export function trimAtWord(text: string, cap: number): string {
  const points = Array.from(text);
  if (points.length <= cap) return text;
  const space = points.lastIndexOf(' ', cap);
  return points
    .slice(0, space > 0 ? space : cap)
    .join('')
    .trimEnd();
}

/** Refuses with `<field>_required` or `<field>_too_long`. */
export function requiredText(body: Json, field: string, cap: number): string {
  const text = textOf(body[field]);
  if (!text) refuse(422, `${field}_required`, `Send "${field}" as text.`, { field });
  if (lengthOf(text) > cap) {
    refuse(422, `${field}_too_long`, `Keep "${field}" to ${cap} characters.`, { field });
  }
  return text;
}

export function optionalText(body: Json, field: string, cap: number): string | null {
  return body[field] == null || body[field] === '' ? null : requiredText(body, field, cap);
}
