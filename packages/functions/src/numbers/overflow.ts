// The error for a result that its type cannot hold.
import { QuernError, type SqlType } from '@quern/core';
import { type F64, type I32, i32, raise, when } from '@quern/wasm';
import type { CallSite } from '../declaration.ts';
import type { Scalar } from '../sql-value.ts';
import type { Exact } from './exact.ts';

function familyOf(type: SqlType): string {
  if (type.kind === 'integer') return type.unsigned ? 'BIGINT UNSIGNED' : 'BIGINT';
  return type.kind === 'float' ? 'DOUBLE' : 'DECIMAL';
}

type Site = Pick<CallSite, 'name' | 'type'>;

function raiseOverflow({ name, type }: Site): void {
  raise([], () => new QuernError('valueOutOfRange', `${familyOf(type)} value is out of range in '${name}'`));
}

export const exactResult = (result: Exact, site: Site): Scalar => result.fit(site.type, () => raiseOverflow(site));

const isOrdinary = (value: F64): I32 => value.abs().lt(Infinity);

/** NaN and infinities come only from files. They pass through, but no finite operands may give one. */
export function finiteResult(result: F64, site: Site, ...operands: readonly F64[]): F64 {
  when(isOrdinary(result).not(), () => {
    const allFinite = operands.reduce((all, operand) => all.and(isOrdinary(operand)), i32(1));
    when(allFinite, () => raiseOverflow(site));
  });
  return result;
}
