// The columns of an Arrow file, and how a batch's array becomes those of chunks.
import { type SqlType, withNullable } from '@quern/core';
import { DataType, type Field } from 'apache-arrow';
import { fieldOrUnsupported, type UnsupportedField } from '../columnar.ts';
import type { FileColumn, FileDictionary } from '../file-chunk.ts';
import { MAX_CHUNK_ROWS } from '../limits.ts';
import { codesOf, expanded, sharedEntries } from './dictionaries.ts';
import { isNested, MAX_NESTED_ROWS, mapNested } from './nested.ts';
import { mapScalar } from './scalar-types.ts';
import { type ArrowArray, type Mapping, Values } from './values.ts';

export interface ArrowColumn {
  readonly name: string;
  readonly type: SqlType;
  readonly maxChunkRows: number;
  /** Gives the conversion of rows of one batch's array. */
  open(array: ArrowArray): (values: Values) => FileColumn;
}

/** Strings stay coded where a batch has enough rows to pay for going through all the entries. */
function sharedDictionary(
  { dictionary: parts, length, buffers }: ArrowArray,
  mapping: Mapping,
): FileDictionary | undefined {
  if (mapping.type.kind !== 'string' || parts.length !== 1) return undefined;
  const size = parts[0].length;
  const entries = size > 0 && size <= length && sharedEntries(new Values(parts[0]), mapping);
  return entries ? { size, rowCount: length, hasNullRows: buffers[0].length > 0, entries: () => entries } : undefined;
}

function readableColumn({ name, type, metadata }: Field): ArrowColumn {
  const held = { type: DataType.isDictionary(type) ? type.dictionary : type, metadata };
  const nests = isNested(held.type);
  const mapping = nests ? mapNested(held, mapScalar) : mapScalar(held);
  // Nothing holds a writer to a field's claim to have no NULLs.
  const column = {
    name,
    type: withNullable(mapping.type, true),
    maxChunkRows: nests ? MAX_NESTED_ROWS : MAX_CHUNK_ROWS,
  };
  if (!DataType.isDictionary(type)) return { ...column, open: () => mapping.convert };
  const { convert } = expanded(type.indices, mapping);
  return {
    ...column,
    open(array) {
      const dictionary = sharedDictionary(array, mapping);
      if (!dictionary) return convert;
      return (values) => ({
        physical: 'coded',
        nulls: values.nulls,
        codes: codesOf(values, type.indices, dictionary.size),
        dictionary,
      });
    },
  };
}

export const columnFor = (field: Field): ArrowColumn | UnsupportedField =>
  fieldOrUnsupported(field.name, () => readableColumn(field));
