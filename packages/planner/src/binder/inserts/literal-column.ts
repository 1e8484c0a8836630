import {
  BYTES,
  type ChunkColumn,
  type Column,
  call,
  columnOf,
  type Expression,
  type Literal,
  type SqlType,
  TEXT,
  typeName,
  type Value,
  withNullable,
} from '@quern/core';
import { assignTo } from '@quern/functions';
import type { ColumnFactory } from '../../logical-plan.ts';

/** The literals of one kind, each at its row, with NULL at the others. */
interface Part {
  type: SqlType;
  readonly values: Value[];
}

/** Literals of one kind convert alike. Decimals of different scales do not: 1.5 and 1.50 are different strings. */
function kindOf(type: SqlType): string | number | boolean {
  if (type.kind === 'decimal') return type.scale;
  return type.kind === 'string' ? type.binary : typeName(type);
}

/**
 * One column of a VALUES list. No one type holds 18446744073709551615, 0.1e0 and 'x' exactly, so each kind of literal
 * has a column of its own in the chunk, and is converted straight to the target's type.
 */
export class LiteralColumn {
  private readonly rowCount: number;
  private readonly parts = new Map<ReturnType<typeof kindOf>, Part>();

  constructor(rowCount: number) {
    this.rowCount = rowCount;
  }

  set(row: number, { value, type }: Literal): void {
    if (value === null) return;
    const part = this.parts.get(kindOf(type)) ?? this.addPart(type);
    if (type.kind === 'decimal' && part.type.kind === 'decimal' && type.precision > part.type.precision)
      part.type = type;
    part.values[row] = value;
  }

  /** The columns that it adds to the chunk, and the expression that reads them. */
  finish(
    name: string,
    target: SqlType,
    factory: ColumnFactory,
  ): { columns: Column[]; data: ChunkColumn[]; value: Expression } {
    if (this.parts.size === 0) this.addPart(withNullable(target, true));
    const parts = [...this.parts.values()];
    const data = parts.map(({ type, values }) => columnOf(type, values));
    const columns = parts.map(({ type }, index) =>
      factory.create(name, withNullable(type, data[index].nulls !== undefined)),
    );
    if (columns.length === 1) return { columns, data, value: columns[0] };
    const type = withNullable(target, true);
    return {
      columns,
      data,
      value: call(
        'coalesce',
        columns.map((column) => assignTo(column, type)),
        type,
      ),
    };
  }

  private addPart(type: SqlType): Part {
    const carrier = type.kind !== 'string' ? type : type.binary ? BYTES : TEXT;
    const part = { type: carrier, values: new Array<Value>(this.rowCount).fill(null) };
    this.parts.set(kindOf(type), part);
    return part;
  }
}
