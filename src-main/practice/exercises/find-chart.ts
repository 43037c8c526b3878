/** Tells a chart from text and tables by its shapes. It does not read the values. */
import type { Pixels } from './pixels.ts';

interface Shape {
  left: number;
  top: number;
  right: number;
  bottom: number;
  area: number;
  /** The highest pixel of each column. */
  outline: Map<number, number>;
}

const LEAST_LEVELS = 5;
const SAMPLES = 24;

/** The connected runs of marked pixels. It clears the marks. */
function shapesIn(marks: Uint8Array, width: number): Shape[] {
  const shapes: Shape[] = [];
  for (let start = marks.indexOf(1); start >= 0; start = marks.indexOf(1, start)) {
    const shape: Shape = {
      left: Infinity,
      top: Infinity,
      right: 0,
      bottom: 0,
      area: 0,
      outline: new Map(),
    };
    const queue = [start];
    marks[start] = 0;
    for (const at of queue) {
      const [x, y] = [at % width, Math.floor(at / width)];
      shape.left = Math.min(shape.left, x);
      shape.right = Math.max(shape.right, x);
      shape.top = Math.min(shape.top, y);
      shape.bottom = Math.max(shape.bottom, y);
      shape.outline.set(x, Math.min(y, shape.outline.get(x) ?? y));
      for (const row of [at - width, at, at + width])
        for (let next = row - Number(x > 0); next <= row + Number(x < width - 1); next++)
          if (marks[next]) {
            marks[next] = 0;
            queue.push(next);
          }
    }
    shapes.push({ ...shape, area: queue.length });
  }
  return shapes;
}

const levelsIn = (values: number[]): number =>
  new Set(values.map((value) => Math.round(value / 4))).size;

/** Solid bars that start from one line and end at several. */
function hasBars(shapes: Shape[]): boolean {
  const bars = shapes.filter(({ left, top, right, bottom, area }) => {
    const [width, height] = [right - left + 1, bottom - top + 1];
    return (
      Math.min(width, height) >= 5 && Math.max(width, height) >= 20 && area > 0.8 * width * height
    );
  });
  const grow = (from: 'bottom' | 'left', to: 'top' | 'right'): boolean =>
    bars.some(
      (first) =>
        levelsIn(
          bars.filter((bar) => Math.abs(bar[from] - first[from]) <= 2).map((bar) => bar[to]),
        ) >= LEAST_LEVELS,
    );
  return grow('bottom', 'top') || grow('left', 'right');
}

/** One wide shape whose top rises and falls: a line, an area, a pie, or bars that touch their axis. */
function hasCurve(shapes: Shape[], pageWidth: number): boolean {
  return shapes.some(({ left, right, outline }) => {
    if (right - left < pageWidth / 5) return false;
    const tops = Array.from(
      { length: SAMPLES },
      (_, at) => outline.get(Math.round(left + ((at + 0.5) * (right - left)) / SAMPLES)) ?? 0,
    );
    return levelsIn(tops) > LEAST_LEVELS;
  });
}

/** Gridlines and frames join a chart's marks into one block, so several ideas of "ink" are tried. */
const INKS: ((lightest: number, darkest: number) => boolean)[] = [
  (lightest, darkest) => lightest - darkest > 25,
  (lightest, darkest) => lightest - darkest > 70,
  (_lightest, darkest) => darkest < 170,
  (lightest) => lightest > 140,
];

export function showsChart({ width, height, data }: Pixels): boolean {
  return INKS.some((isInk) => {
    const marks = new Uint8Array(width * height).map((_, at) => {
      const [red, green, blue] = [data[at * 4] ?? 0, data[at * 4 + 1] ?? 0, data[at * 4 + 2] ?? 0];
      return Number(isInk(Math.max(red, green, blue), Math.min(red, green, blue)));
    });
    const shapes = shapesIn(marks, width);
    return hasBars(shapes) || hasCurve(shapes, width);
  });
}
