import type { Column, Expression, FileSource, InferredField, Spelling, SqlType } from '@quern/core';
import { readField } from '@quern/functions';
import { ColumnFactory } from '../../logical-plan.ts';
import type { BindContext } from '../context.ts';
import { inSessionTime } from '../stored-values.ts';
import { type FileGroup, POSITION } from './groups.ts';

/** The scan of a group of files. It has only the columns that are asked for. */
export class GroupScan {
  readonly group: FileGroup;
  private readonly label: string;
  private readonly context: BindContext;
  private readonly factory: ColumnFactory;
  private readonly columns = new Map<number, Column>();

  constructor(group: FileGroup, label: string, context: BindContext, factory: ColumnFactory) {
    this.group = group;
    this.label = label;
    this.context = context;
    this.factory = factory;
  }

  /** A field as an expression sees it. Only a raw one needs the type and the spelling in which to read it. */
  value(index: number, type: SqlType, spelling: Spelling | undefined): Expression {
    const { session } = this.context;
    const column = this.column(index);
    return this.group.fields[index].raw ? readField(column, type, spelling, session) : inSessionTime(column, session);
  }

  position(): Column {
    return this.column(this.group.fields.length);
  }

  /** Looks at every row of those of the fields that are raw, and gives what it finds by their indexes. */
  infer(indexes: Iterable<number>): ReadonlyMap<number, InferredField> {
    const { fields, first } = this.group;
    const raw = [...new Set(indexes)].filter((index) => fields[index].raw);
    if (raw.length === 0) return new Map();
    const probe = new GroupScan(this.group, this.label, this.context, new ColumnFactory());
    for (const index of raw) probe.column(index);
    const inferred = this.context.files.infer(probe.source(), first.options);
    return new Map(raw.map((index, at) => [index, inferred[at]]));
  }

  source(): FileSource {
    const columns = Array.from(this.columns, ([index, column]) => ({ column, index }));
    return { kind: 'file', label: this.label, files: this.group.files, columns };
  }

  private column(index: number): Column {
    const { name, type } = this.group.fields.at(index) ?? POSITION;
    const column = this.columns.get(index) ?? this.factory.create(name, type);
    this.columns.set(index, column);
    return column;
  }
}
