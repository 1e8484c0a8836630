// LOAD DATA: which of a file's columns goes to which of the table's.
import {
  type Column,
  type DataFile,
  type Expression,
  type FileFormat,
  notSupported,
  QuernError,
  type Table,
  type TableColumn,
  TEXT,
  withNullable,
} from '@quern/core';
import { assignTo } from '@quern/functions';
import { type Assignment, type ColumnNode, type Load, partsOf, type VariableNode } from '@quern/sql';
import { type BoundStatement, ColumnFactory } from '../../logical-plan.ts';
import { type BindContext, findTable, forWriting } from '../context.ts';
import { ExpressionBinder, isNumber } from '../expression.ts';
import { nameKey, positionsOf, unknownColumn, writtenName } from '../names.ts';
import { columnNamed, columnsNamed, defaultOf, inSessionTime, storedRow } from '../stored-values.ts';

type Target = ColumnNode | VariableNode;

/** The position in the file of what each of the table's columns, and each variable, is read from. */
interface Layout {
  readonly columns: ReadonlyMap<TableColumn, number>;
  readonly variables: ReadonlyMap<string, number>;
}

function layoutByPosition(targets: readonly Target[], table: Table): Layout {
  const columns = new Map<TableColumn, number>();
  const variables = new Map<string, number>();
  for (const [position, { kind, name }] of targets.entries()) {
    if (kind === 'column') columns.set(columnNamed(table, name), position);
    else variables.set(name, position);
  }
  return { columns, variables };
}

/** Every column of the file is also a variable. Only a column that the statement lists has to be in the file. */
function layoutByName(load: Load, table: Table, file: DataFile): Layout {
  const variables = positionsOf(file.columns);
  const columns = new Map<TableColumn, number>();
  for (const { kind, name } of load.targets ?? allColumns(table)) {
    const position = variables.get(nameKey(name));
    if (position === undefined && load.targets) throw notInFile(name, file);
    if (position !== undefined && kind === 'column') columns.set(columnNamed(table, name), position);
  }
  if (columns.size === 0 && load.assignments.length === 0) {
    throw new QuernError('unknownColumn', `No column of '${file.label}' has the name of a column of '${table.name}'`);
  }
  return { columns, variables };
}

const allColumns = (table: Table): Target[] => table.columns.map(({ name }) => ({ kind: 'column', name }));

const notInFile = (name: string, file: DataFile): QuernError =>
  new QuernError('unknownColumn', `Unknown column '${name}' in '${file.label}'`);

class LoadBinder {
  private readonly context: BindContext;
  private readonly table: Table;
  private readonly file: DataFile;
  private readonly layout: Layout;
  private readonly factory = new ColumnFactory();
  private readonly fileColumns = new Map<number, Column>();
  private readonly values = new Map<TableColumn, Expression>();

  constructor(context: BindContext, table: Table, file: DataFile, layout: Layout) {
    this.context = context;
    this.table = table;
    this.file = file;
    this.layout = layout;
  }

  bind(assignments: readonly Assignment[]): BoundStatement {
    const { table, file, values } = this;
    for (const [column, position] of this.layout.columns) values.set(column, this.read(position));
    for (const assignment of assignments) this.assign(assignment);
    const row = storedRow(table, values, this.context.session);
    const columns = Array.from(this.fileColumns, ([index, column]) => ({ column, index }));
    return { kind: 'write', plan: { kind: 'file', file, columns }, table, values: row };
  }

  private read(position: number): Expression {
    const { name, type } = this.file.columns[position];
    const column = this.fileColumns.get(position) ?? this.factory.create(name, type);
    this.fileColumns.set(position, column);
    return inSessionTime(column, this.context.session);
  }

  private assign({ column: name, value }: Assignment): void {
    const column = columnNamed(this.table, name);
    if (value.kind === 'default') {
      this.values.delete(column);
      return;
    }
    if (partsOf(value).some((part) => part.kind === 'function' && part.name === 'rand' && part.args.length > 0))
      throw notSupported('RAND with a seed in LOAD DATA');
    const takesBytes = column.type.kind === 'string' && column.type.binary;
    const binder = new ExpressionBinder(this.context, {
      column: (node) => this.assigned(node),
      variable: (node) => this.variable(node, takesBytes),
      evaluateOnce() {
        throw notSupported('a random operand of CASE or BETWEEN in LOAD DATA');
      },
    });
    this.values.set(column, binder.bind(value, isNumber(column.type)));
  }

  /** In SET, a column's name means the value that it has been given so far. */
  private assigned(node: ColumnNode): Expression {
    if (node.table !== undefined && node.table !== this.table.name)
      throw unknownColumn(writtenName(node), 'field list');
    const column = columnNamed(this.table, node.name);
    return assignTo(
      this.values.get(column) ?? defaultOf(column, this.context.session),
      withNullable(column.type, true),
    );
  }

  /** A text file's fields are text, except on their way to a binary column. */
  private variable({ name, scope }: VariableNode, takesBytes: boolean): Expression | undefined {
    if (scope !== 'user') return undefined;
    const position = this.layout.variables.get(name);
    const isTextFile = this.file.format.kind === 'text';
    if (position !== undefined) {
      return isTextFile && !takesBytes ? assignTo(this.read(position), withNullable(TEXT, true)) : this.read(position);
    }
    // An unset variable is NULL, so a misspelt name would fill a column with NULLs.
    if (!isTextFile && this.context.variable(name, scope).value === null) throw notInFile(name, this.file);
    return undefined;
  }
}

export async function bindLoad(load: Load, context: BindContext): Promise<BoundStatement> {
  const table = findTable(load.table, context);
  const targets = load.targets ?? allColumns(table);
  // Wrong names are reported before the client is asked for its file.
  columnsNamed(
    table,
    targets.flatMap(({ kind, name }) => (kind === 'column' ? [name] : [])),
  );
  for (const { column } of load.assignments) columnNamed(table, column);
  const fieldNames = targets.map(({ kind, name }) => (kind === 'column' ? name : `@${name}`));
  const format: FileFormat = load.format.kind === 'text' ? { ...load.format, fieldNames } : load.format;
  const file = await context.describeFile(load.path, load.local, format);
  const layout = format.kind === 'text' ? layoutByPosition(targets, table) : layoutByName(load, table, file);
  return new LoadBinder(forWriting(context), table, file, layout).bind(load.assignments);
}
