// A table's columns after ALTER TABLE. A column keeps its id under a new name, type or place.
import { type Collation, isJson, QuernError, type Table, type TableColumn, withCollation } from '@quern/core';
import { checkMembers } from '@quern/functions';
import type { AlterAction, AlterTable, ColumnPlace, DefaultClause } from '@quern/sql';
import type { BindContext } from '../context.ts';
import { MAX_COLUMNS, nameKey, positionsOf, tooManyColumns } from '../names.ts';
import { bindColumn, bindDefault } from './table-columns.ts';
import { primaryKeyIn, withPrimaryKey } from './table-constraints.ts';
import { checkColumnNames } from './whole-schema.ts';

export const cannotDrop = (name: string): QuernError =>
  new QuernError('cannotDropKey', `Can't DROP '${name}'; check that column/key exists`);

export const nextColumnIdOf = ({ columns, nextColumnId = 0 }: Pick<Table, 'columns' | 'nextColumnId'>): number =>
  columns.reduce((next, { id }) => Math.max(next, id + 1), nextColumnId);

class ColumnEditor {
  /** By id, in the table's order. */
  private readonly columns: Map<number, TableColumn>;
  private readonly defaults = new Map<number, DefaultClause>();
  /** An added column without a place goes last. */
  private readonly moves: { readonly id: number; readonly place?: ColumnPlace }[] = [];
  private readonly declaredNull: string[] = [];
  private readonly table: Table;
  private readonly collation: Collation | undefined;
  private readonly context: BindContext;
  private nextId: number;

  constructor(table: Table, collation: Collation | undefined, context: BindContext) {
    this.columns = new Map(table.columns.map((column) => [column.id, column]));
    this.table = table;
    this.collation = collation;
    this.context = context;
    this.nextId = nextColumnIdOf(table);
  }

  apply(action: AlterAction): void {
    switch (action.kind) {
      case 'addColumn':
      case 'changeColumn': {
        const { column: definition, place } = action;
        const old = action.kind === 'changeColumn' ? this.named(action.name) : undefined;
        const id = old?.id ?? this.nextId++;
        this.set(
          { ...bindColumn(definition, id, this.collation, this.context), filler: old?.filler },
          definition.default,
        );
        if (definition.isDeclaredNull) this.declaredNull.push(definition.name);
        if (place || !old) this.moves.push({ id, place });
        break;
      }
      case 'setDefault':
        this.set({ ...this.named(action.name), default: undefined }, action.default);
        break;
      case 'renameColumn': {
        const column = this.named(action.name);
        this.columns.set(column.id, { ...column, name: action.newName });
        break;
      }
      case 'dropColumn':
        if (!this.columns.delete(this.original(action.name)?.id ?? -1)) throw cannotDrop(action.name);
        break;
    }
  }

  convert(collation: Collation): void {
    for (const column of this.columns.values()) {
      if (column.type.kind !== 'string' || column.type.binary || isJson(column.type)) continue;
      const type = withCollation(column.type, collation);
      checkMembers(type, column.name);
      this.columns.set(column.id, { ...column, type, isAscii: undefined });
    }
  }

  /** `primaryKey` names the columns of a new one, and `keptKey` has the ids of one that stays. */
  finish(primaryKey: readonly string[], keptKey: readonly number[]): TableColumn[] {
    const ordered = this.inOrder();
    if (ordered.length === 0) {
      throw new QuernError(
        'cannotDropAllColumns',
        "You can't delete all columns with ALTER TABLE; use DROP TABLE instead",
      );
    }
    checkColumnNames(ordered);
    const kept = ordered.filter(({ id }) => keptKey.includes(id)).map(({ name }) => name);
    const columns = withPrimaryKey(ordered, [...primaryKey, ...kept], this.declaredNull);
    const table = { name: this.table.name, columns };
    return columns.map((column) => {
      const clause = this.defaults.get(column.id);
      return clause ? { ...column, default: bindDefault(clause, column, table, this.context) } : column;
    });
  }

  private set(column: TableColumn, clause: DefaultClause | undefined): void {
    this.columns.set(column.id, column);
    if (clause) this.defaults.set(column.id, clause);
    else this.defaults.delete(column.id);
  }

  private inOrder(): TableColumn[] {
    if (this.columns.size > MAX_COLUMNS || this.moves.length > MAX_COLUMNS) throw tooManyColumns();
    let ordered = this.table.columns.flatMap(({ id }) => this.columns.get(id) ?? []);
    for (const { id, place } of this.moves) {
      const column = this.columns.get(id);
      if (!column) continue;
      ordered = ordered.filter((other) => other !== column);
      ordered.splice(this.positionOf(place, ordered), 0, column);
    }
    return ordered;
  }

  private positionOf(place: ColumnPlace | undefined, columns: readonly TableColumn[]): number {
    if (place === undefined) return columns.length;
    if (place === 'first') return 0;
    const key = nameKey(place.after);
    const previous = columns.findIndex(({ name }) => nameKey(name) === key);
    if (previous < 0) throw this.unknown(place.after);
    return previous + 1;
  }

  private original(name: string): TableColumn | undefined {
    return this.table.columns[positionsOf(this.table.columns).get(nameKey(name)) ?? -1];
  }

  private named(name: string): TableColumn {
    const column = this.columns.get(this.original(name)?.id ?? -1);
    if (!column) throw this.unknown(name);
    return column;
  }

  private unknown(name: string): QuernError {
    return new QuernError('unknownColumn', `Unknown column '${name}' in '${this.table.name}'`);
  }
}

/** `keptKey` has the column ids of the primary key, unless the statement drops it. */
export function alteredColumns(
  statement: AlterTable,
  table: Table,
  keptKey: readonly number[],
  context: BindContext,
): Pick<Table, 'columns' | 'collation'> {
  const converted = statement.actions.findLast((action) => action.kind === 'convert')?.collation;
  const collation = statement.options.collation ?? converted ?? table.collation;
  const editor = new ColumnEditor(table, collation, context);
  for (const action of statement.actions) editor.apply(action);
  if (converted) editor.convert(converted);
  return { columns: editor.finish(primaryKeyIn(statement), keptKey), collation };
}
