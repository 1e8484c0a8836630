// The items of a select list, by position and by name. Each is bound when it is first needed.
import { type Column, type Expression, expressionKey, QuernError } from '@quern/core';
import type { ColumnNode, SelectItem } from '@quern/sql';
import {
  ambiguousColumn,
  type Clause,
  MAX_COLUMNS,
  nameKey,
  tooManyColumns,
  unknownColumn,
  writtenName,
} from './names.ts';
import type { Field, Namespace, Qualifier } from './source.ts';

export interface Item extends Field {
  /** For a volatile expression, the column that keeps its value, so that HAVING and ORDER BY see the same one. */
  readonly kept?: Column;
}

export const referenceTo = (item: Item): Expression => item.kept ?? item.expression;

type Written = Extract<SelectItem, { kind: 'expression' }>;

interface Entry {
  readonly name: string;
  bind(): Item;
  item?: Item;
}

function fieldsOf(star: Qualifier, names: Namespace): Field[] {
  const fields = names.all(star);
  if (fields.length > 0) return fields;
  if (star.table === undefined) throw new QuernError('noTablesUsed', 'No tables used');
  throw new QuernError(
    'cannotDropTable',
    `Unknown table '${writtenName({ database: star.database, name: star.table })}'`,
  );
}

function itemOf(entry: Entry): Item {
  entry.item ??= entry.bind();
  return entry.item;
}

export class SelectList {
  /** Filled by `bindAll`. */
  items: readonly Item[] = [];
  private readonly entries: Entry[] = [];
  private byName: ReadonlyMap<string, Entry[]> | undefined;

  constructor(selected: readonly SelectItem[], names: Namespace, bind: (item: Written) => Item) {
    for (const item of selected) {
      if (item.kind === 'expression') this.entries.push({ name: item.name, bind: () => bind(item) });
      else
        for (const field of fieldsOf(item, names))
          this.entries.push({ name: field.name, bind: () => field, item: field });
      if (this.entries.length > MAX_COLUMNS) throw tooManyColumns();
    }
  }

  bindAll(): readonly Item[] {
    this.items = this.entries.map(itemOf);
    return this.items;
  }

  at(position: number, clause: Clause): Item {
    if (position < 1 || position > this.entries.length) throw unknownColumn(String(position), clause);
    return itemOf(this.entries[position - 1]);
  }

  find(node: ColumnNode, clause: Clause): Item | undefined {
    return this.only(this.namesakesOf(node).map(itemOf), node, clause);
  }

  /** Within the list, only what has been bound can be named, so no item can depend on itself. */
  findEarlier(node: ColumnNode, clause: Clause): Item | undefined {
    return this.only(
      this.namesakesOf(node).flatMap(({ item }) => item ?? []),
      node,
      clause,
    );
  }

  private namesakesOf({ table, name }: ColumnNode): Entry[] {
    this.byName ??= Map.groupBy(this.entries, (entry) => nameKey(entry.name));
    return (table === undefined && this.byName.get(nameKey(name))) || [];
  }

  private only(namesakes: readonly Item[], node: ColumnNode, clause: Clause): Item | undefined {
    if (new Set(namesakes.map((item) => expressionKey(referenceTo(item)))).size > 1)
      throw ambiguousColumn(node, clause);
    return namesakes[0];
  }
}
