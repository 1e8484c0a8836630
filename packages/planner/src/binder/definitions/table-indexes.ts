import { type Index, isJson, membersOf, QuernError, type TableColumn } from '@quern/core';
import type { IndexDefinition, KeyPart } from '@quern/sql';
import { checkName, nameKey, positionsOf } from '../names.ts';

const MAX_INDEXES = 64;
const MAX_KEY_PARTS = 32;
const PRIMARY = 'PRIMARY';
const KIND_ORDER: readonly Index['kind'][] = ['primary', 'unique', 'plain'];

/** The columns of an index or sort key. */
export function keyColumnsNamed(names: readonly string[], columns: readonly TableColumn[]): TableColumn[] {
  const key = new Set<TableColumn>();
  for (const name of names) {
    const position = positionsOf(columns).get(nameKey(name));
    if (position === undefined) throw new QuernError('unknownKeyColumn', `Key column '${name}' doesn't exist in table`);
    if (key.has(columns[position])) throw new QuernError('duplicateColumn', `Duplicate column name '${name}'`);
    key.add(columns[position]);
  }
  return [...key];
}

function prefixLengthOf({ prefixLength }: KeyPart, { name, type }: TableColumn): number {
  if (isJson(type)) throw new QuernError('jsonKeyNotAllowed', `JSON column '${name}' cannot be in an index`);
  const isString = type.kind === 'string' && !membersOf(type);
  if (prefixLength === undefined) return 0;
  if (!isString || prefixLength === 0 || prefixLength > type.maxLength) {
    throw new QuernError('badPrefixKey', `Incorrect prefix key: column '${name}' has no prefix of ${prefixLength}`);
  }
  return prefixLength === type.maxLength && type.form !== 'large' ? 0 : prefixLength;
}

/** `taken` holds the keys of the names in use. An index without a name is called after its first column. */
function nameOf(
  { kind, name }: Pick<IndexDefinition, 'kind' | 'name'>,
  firstColumn: string,
  taken: ReadonlySet<string>,
): string {
  const isPrimary = (candidate: string): boolean => nameKey(candidate) === nameKey(PRIMARY);
  if (kind === 'primary') {
    if (taken.has(nameKey(PRIMARY))) throw new QuernError('multiplePrimaryKeys', 'Multiple primary key defined');
    return PRIMARY;
  }
  if (name === undefined) {
    let free = firstColumn;
    for (let suffix = 2; taken.has(nameKey(free)) || isPrimary(free); suffix++) free = `${firstColumn}_${suffix}`;
    return free;
  }
  checkName(name, 'column');
  if (isPrimary(name)) throw new QuernError('badIndexName', `Incorrect index name '${name}'`);
  if (taken.has(nameKey(name))) throw new QuernError('duplicateKeyName', `Duplicate key name '${name}'`);
  return name;
}

function indexOf(
  { name, kind, comment }: Omit<Index, 'columns'>,
  key: readonly TableColumn[],
  lengths: readonly number[],
): Index {
  const nullable = kind === 'primary' && key.find(({ type }) => type.nullable);
  if (nullable) {
    const rule = 'All parts of a PRIMARY KEY must be NOT NULL';
    throw new QuernError('nullablePrimaryKey', `${rule}, and '${nullable.name}' is not`);
  }
  const prefixLengths = lengths.some((length) => length > 0) ? lengths : undefined;
  return { name, kind, columns: key.map(({ id }) => id), prefixLengths, comment };
}

/** The index over those of its columns that are left, if any are. A prefix goes where its column no longer has one. */
export function indexOver(index: Index, columns: ReadonlyMap<number, TableColumn>): Index | undefined {
  const key = index.columns.flatMap((id) => columns.get(id) ?? []);
  const lengths = key.map((column) => {
    const { id, name, type } = column;
    const length = index.prefixLengths?.[index.columns.indexOf(id)];
    const isKept = length && type.kind === 'string' && !type.members && length <= type.maxLength;
    return prefixLengthOf({ column: name, prefixLength: isKept ? length : undefined }, column);
  });
  return key.length > 0 ? indexOf(index, key, lengths) : undefined;
}

export function renamedIndexes(
  indexes: readonly Index[],
  renames: readonly { readonly name: string; readonly newName: string }[],
  table: string,
): Index[] {
  const newNames = new Map<Index, string>();
  for (const { name, newName } of renames) {
    const index = indexes.find((other) => nameKey(other.name) === nameKey(name));
    if (!index) throw new QuernError('unknownKey', `Key '${name}' doesn't exist in table '${table}'`);
    if (index.kind === 'primary') throw new QuernError('badIndexName', `Incorrect index name '${name}'`);
    newNames.set(index, newName);
  }
  const taken = new Set<string>();
  return indexes.map((index) => {
    const name = nameOf({ kind: index.kind, name: newNames.get(index) ?? index.name }, '', taken);
    taken.add(nameKey(name));
    return { ...index, name };
  });
}

/** The present indexes and the defined ones, in the order in which MySQL lists them. */
export function bindIndexes(
  definitions: readonly IndexDefinition[],
  columns: readonly TableColumn[],
  present: readonly Index[] = [],
): Index[] {
  if (present.length + definitions.length > MAX_INDEXES) {
    throw new QuernError('tooManyKeys', `Too many keys specified; max ${MAX_INDEXES} keys allowed`);
  }
  const taken = new Set(present.map(({ name }) => nameKey(name)));
  const added = definitions.map((definition): Index => {
    const { kind, parts, comment } = definition;
    if (parts.length > MAX_KEY_PARTS) {
      throw new QuernError('tooManyKeyParts', `Too many key parts specified; max ${MAX_KEY_PARTS} parts allowed`);
    }
    const key = keyColumnsNamed(
      parts.map(({ column }) => column),
      columns,
    );
    const name = nameOf(definition, key[0].name, taken);
    taken.add(nameKey(name));
    const lengths = parts.map((part, position) => prefixLengthOf(part, key[position]));
    return indexOf({ name, kind, comment }, key, lengths);
  });
  return [...present, ...added].sort((a, b) => KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind));
}
