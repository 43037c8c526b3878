import { oneLine } from './output.ts';

/** Lines of aligned columns: the first to the left, the others to the right. */
export function tableLines(rows: readonly (readonly (string | number)[])[]): string[] {
  const cells = rows.map((row) => row.map((cell) => oneLine(String(cell))));
  const widthOf = (column: number): number =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0);
  const widths = (cells[0] ?? []).map((_cell, column) => widthOf(column));
  return cells.map((row) =>
    row
      .map((cell, column) =>
        column === 0 ? cell.padEnd(widths[0] ?? 0) : cell.padStart(widths[column] ?? 0),
      )
      .join('  '),
  );
}
