// A table that sorts by a column.

import { ChevronDown, ChevronUp } from "lucide-react";
import { type ReactNode, useState } from "react";

export interface Column<Row> {
  name: string;
  cell: (row: Row) => ReactNode;
  /** What it sorts by. Texts rise at the first click, and numbers fall. */
  value?: (row: Row) => string | number;
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  /** What tells a row from the others, if a cell has a state that must stay with it. */
  idOf?: (row: Row) => string | undefined;
}

export function Table<Row>({ label, columns, rows, idOf }: Props<Row>) {
  const [order, setOrder] = useState<{ name?: string; sign: number }>({ sign: 1 });
  const value = columns.find((it) => it.name === order.name)?.value;
  const sorted = value ? rows.toSorted((a, b) => order.sign * compare(value(a), value(b))) : rows;
  const sortBy = ({ name, value }: Column<Row>) => {
    const first = rows[0] && typeof value?.(rows[0]) === "number" ? -1 : 1;
    setOrder({ name, sign: name === order.name ? -order.sign : first });
  };
  const [direction, Arrow] =
    order.sign > 0 ? (["ascending", ChevronUp] as const) : (["descending", ChevronDown] as const);
  return (
    <table className="table" aria-label={label}>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column.name} aria-sort={column.name === order.name ? direction : undefined}>
              <button disabled={!column.value} onClick={() => sortBy(column)}>
                {column.name}
                {column.name === order.name && <Arrow />}
              </button>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {sorted.map((row, index) => (
          <tr key={idOf?.(row) ?? index}>
            {columns.map((column) => (
              <td key={column.name}>{column.cell(row)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function compare(a: string | number, b: string | number): number {
  return typeof a === "number" && typeof b === "number" ? a - b : String(a).localeCompare(String(b));
}
