import type { Column, Expression, FileSource, InferredField, Spelling, SqlType } from '@quern/core';
import { conventionsFor, readField } from '@quern/functions';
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
    const inferred = this.context.files.infer(this.survey(raw), first.options);
    return new Map(raw.map((index, at) => [index, inferred[at]]));
  }

  /** Looks at every row, to learn how the raw fields are spelt. They are given with the types that they are read as. */
  spellings(types: ReadonlyMap<number, SqlType>): ReadonlyMap<number, Spelling> {
    const { fields, first } = this.group;
    if (!first.options.maxErrors) {
      // A load's errors already name the column and the file.
      const inferred = this.infer(types.keys());
      return new Map(Array.from(inferred, ([index, { spelling }]) => [index, { ...spelling, origin: undefined }]));
    }
    const open = new Map([...types].filter(([index, type]) => fields[index].raw && conventionsFor(type).length > 0));
    if (open.size === 0) return new Map();
    const spellings = this.context.files.vote(this.survey(open.keys()), [...open.values()], first.options);
    return new Map([...open.keys()].map((index, at) => [index, spellings[at]]));
  }

  source(): FileSource {
    const columns = Array.from(this.columns, ([index, column]) => ({ column, index }));
    return { kind: 'file', label: this.label, files: this.group.files, columns };
  }

  private survey(indexes: Iterable<number>): FileSource {
    const probe = new GroupScan(this.group, this.label, this.context, new ColumnFactory());
    for (const index of indexes) probe.column(index);
    return { ...probe.source(), maxMalformed: this.group.first.options.maxErrors };
  }

  private column(index: number): Column {
    const { name, type } = this.group.fields.at(index) ?? POSITION;
    const column = this.columns.get(index) ?? this.factory.create(name, type);
    this.columns.set(index, column);
    return column;
  }
}
