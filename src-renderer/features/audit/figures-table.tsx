import { Table } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import './audit.css';

export interface FiguresRow {
  cells: ReactNode[];
  highlighted?: boolean;
}

/** A name on the left of each row, and figures to the right. It belongs in a flush card. */
export function FiguresTable(props: { headings: ReactNode[]; rows: FiguresRow[] }): ReactNode {
  const { headings, rows } = props;
  return (
    <Table.Root size="1" className="figures-table">
      <Table.Header>
        <Table.Row>
          {headings.map((heading, column) => (
            <Table.ColumnHeaderCell key={column}>{heading}</Table.ColumnHeaderCell>
          ))}
        </Table.Row>
      </Table.Header>
      <Table.Body>
        {rows.map(({ cells: [name, ...figures], highlighted }, index) => (
          <Table.Row key={index} data-highlighted={highlighted}>
            <Table.RowHeaderCell>{name}</Table.RowHeaderCell>
            {figures.map((figure, column) => (
              <Table.Cell key={column}>{figure}</Table.Cell>
            ))}
          </Table.Row>
        ))}
      </Table.Body>
    </Table.Root>
  );
}
