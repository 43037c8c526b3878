import { Button, Flex } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import { formatCount, oneLine, plural } from '../../src-shared/format.ts';
import type { PreviewSheet } from '../../src-shared/ipc/deals.ts';

const isFigure = (cell: string): boolean => /^[-−(]?\p{Sc}?\d[\d.,]*%?\)?$/u.test(cell);

const widthOf = ({ rows }: PreviewSheet): number => Math.max(0, ...rows.map((row) => row.length));

/** How much of a sheet is shown. */
export function sheetWords(sheet: PreviewSheet): string {
  const { rows, totalRows, totalColumns } = sheet;
  const columns = widthOf(sheet);
  if (columns === 0) return 'It is empty.';
  const down =
    totalRows > rows.length
      ? `The first ${rows.length} of ${formatCount(totalRows)} rows`
      : plural(totalRows, 'row');
  return totalColumns > columns
    ? `${down}, and ${columns} of ${totalColumns} columns.`
    : `${down}.`;
}

function Sheet({ sheet, label }: { sheet: PreviewSheet; label: string }): ReactNode {
  const [head = [], ...body] = sheet.rows;
  const columns = Array.from({ length: widthOf(sheet) }, (_, at) => {
    const filled = body.flatMap((row) => row[at] || []);
    return { at, numeric: filled.filter(isFigure).length > filled.length / 2 };
  });
  const cells = (Cell: 'th' | 'td', row: string[]): ReactNode =>
    columns.map(({ at, numeric }) => (
      <Cell key={at} data-numeric={numeric} title={row[at]}>
        {row[at] || '\u00a0'}
      </Cell>
    ));
  if (columns.length === 0) return null;
  return (
    <div className="sheet" role="group" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>{cells('th', head)}</tr>
        </thead>
        <tbody>
          {body.map((row, index) => (
            <tr key={index}>{cells('td', row)}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A workbook one sheet at a time, or a CSV file. */
export function Sheets(props: {
  name: string;
  sheets: PreviewSheet[];
  chosen: number;
  onChoose(index: number): void;
}): ReactNode {
  const { name, sheets, chosen } = props;
  const sheet = sheets[chosen];
  return (
    <>
      {sheets.length > 1 && (
        <Flex gap="1" wrap="wrap" role="group" aria-label="Sheets">
          {sheets.map((each, index) => (
            <Button
              key={index}
              size="1"
              variant={index === chosen ? 'solid' : 'soft'}
              color={index === chosen ? undefined : 'gray'}
              aria-pressed={index === chosen}
              onClick={() => props.onChoose(index)}
            >
              {oneLine(each.name, 32) || `Sheet ${index + 1}`}
            </Button>
          ))}
        </Flex>
      )}
      {sheet && <Sheet key={chosen} sheet={sheet} label={oneLine(`${name} ${sheet.name}`, 120)} />}
    </>
  );
}
