// The tree of a Parquet file's schema. Its top level gives the columns, and those that nest are read as JSON.
import { JSON_TYPE, type SqlType, withNullable } from '@quern/core';
import { UnsupportedType } from '../arrow/values.ts';
import { fieldOrUnsupported, type UnsupportedField } from '../columnar.ts';
import { Annotation, type Leaf, mapLeaf } from './leaf-types.ts';
import { CONVERTED, ELEMENT, LOGICAL, REPETITION } from './specification.ts';
import type { Struct } from './thrift.ts';

/** A list takes two levels, and one of JSON's hundred. */
const MAX_DEPTH = 100;

interface Group {
  readonly convertedType: number | undefined;
  readonly children: readonly SchemaNode[];
}

export type SchemaNode = { readonly name: string; readonly repetition: number } & (Leaf | Group);

export interface ReadableField {
  readonly name: string;
  readonly type: SqlType;
  readonly node: SchemaNode;
  readonly isNested: boolean;
  /** The place of the first among all leaves of the schema, which is its place in each row group. */
  readonly firstLeaf: number;
  readonly leaves: readonly Leaf[];
}

export type Field = ReadableField | UnsupportedField;

const childCount = (element: Struct): number => Math.max(0, element.optionalInteger(ELEMENT.childCount) ?? 0);

function groupTypeOf(element: Struct): number | undefined {
  const annotation = new Annotation(element);
  if (annotation.is(LOGICAL.variant)) throw new UnsupportedType('VARIANT');
  if (annotation.is(LOGICAL.list, CONVERTED.list)) return CONVERTED.list;
  if (annotation.is(LOGICAL.map, CONVERTED.map)) return CONVERTED.map;
  return annotation.converted(CONVERTED.mapKeyValue) ? CONVERTED.mapKeyValue : undefined;
}

function nodeOf(elements: Iterator<Struct>, depth: number): SchemaNode {
  if (depth > MAX_DEPTH) throw new UnsupportedType(`nested more than ${MAX_DEPTH} deep`);
  const element: Struct = elements.next().value;
  const name = element.text(ELEMENT.name) ?? '';
  const repetition = element.optionalInteger(ELEMENT.repetition) ?? REPETITION.required;
  if (childCount(element) === 0) return { name, repetition, ...mapLeaf(element) };
  const children = Array.from({ length: childCount(element) }, () => nodeOf(elements, depth + 1));
  return { name, repetition, convertedType: groupTypeOf(element), children };
}

const leavesOf = (node: SchemaNode): Leaf[] => ('children' in node ? node.children.flatMap(leavesOf) : [node]);

function fieldOf(elements: readonly Struct[], firstLeaf: number): Field {
  const name = elements[0].text(ELEMENT.name) ?? '';
  return fieldOrUnsupported(name, (): ReadableField => {
    const node = nodeOf(elements.values(), 1);
    const leaves = leavesOf(node);
    const isNested = 'children' in node || node.repetition === REPETITION.repeated;
    const type = withNullable(isNested ? JSON_TYPE : leaves[0].type, node.repetition === REPETITION.optional);
    return { name, type, node, isNested, firstLeaf, leaves };
  });
}

/** The elements are the schema's tree in depth-first order. The fields are the children of its root. */
export function fieldsOf(elements: readonly Struct[]): { fields: Field[]; leafCount: number } {
  const fields: Field[] = [];
  let leafCount = 0;
  for (let start = 1, end = 1; start < elements.length; start = end) {
    for (let left = 1; left > 0; end++) {
      if (end === elements.length) throw new Error('the schema is incomplete');
      left += childCount(elements[end]) - 1;
    }
    const own = elements.slice(start, end);
    fields.push(fieldOf(own, leafCount));
    leafCount += own.filter((element) => childCount(element) === 0).length;
  }
  if (fields.length === 0 || fields.length !== childCount(elements[0])) throw new Error('the schema is incomplete');
  return { fields, leafCount };
}
