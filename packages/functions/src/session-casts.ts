// Conversions that depend on the session: a time that must be a date is on the current one, and new text has the
// connection's collation.
import { type Expression, isYear, type SqlType, withCollation } from '@quern/core';
import { namesCollation } from './collation/coercion.ts';
import { castTo } from './conversion.ts';
import type { SessionContext } from './declaration.ts';
import { isTemporal } from './numbers/numeric-types.ts';
import { onCurrentDate } from './temporal/arguments.ts';

/** A value as a conversion to `type` takes it. */
export const datedFor = (value: Expression, type: SqlType, session: SessionContext): Expression =>
  isTemporal(type) || isYear(type) ? onCurrentDate(value, session) : value;

/** Values that are compared, or are alternatives for one result. */
export const datedAlike = (values: readonly Expression[], session: SessionContext): readonly Expression[] =>
  values.some(({ type }) => isTemporal(type)) ? values.map((value) => onCurrentDate(value, session)) : values;

/** CAST as a statement writes it. */
export function bindCast(value: Expression, type: SqlType, session: SessionContext): Expression {
  const { collation } = session;
  return castTo(
    datedFor(value, type, session),
    collation && !namesCollation(type) ? withCollation(type, collation) : type,
  );
}
