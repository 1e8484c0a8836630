// A function that works under a collation takes its name as a literal, and is compiled for it.
import { type Collation, type Expression, findCollation, type Value } from '@quern/core';
import { textLiteral } from '../binding.ts';

export const collationArgument = (collation: Collation): Expression => textLiteral(collation);

export function collationIn(constant: Value | undefined): Collation {
  const collation = constant instanceof Uint8Array && findCollation(Buffer.from(constant).toString());
  if (!collation) throw new Error('A collated call was bound without its collation');
  return collation;
}
