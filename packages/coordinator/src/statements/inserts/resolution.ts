import type { RowEdit } from '@quern/core';

export interface Resolution {
  readonly edit: RowEdit;
  /** Rows of the statement whose keys were taken, and that were not inserted. */
  readonly duplicates: number;
  /** By REPLACE, with the statement's own rows that later ones replaced. */
  readonly deleted: number;
  /** Those of the duplicates whose update changed a row. */
  readonly changed: number;
  /** The first AUTO_INCREMENT value that was made for a row which was inserted. */
  readonly firstMade?: bigint;
  /** The AUTO_INCREMENT value of a row that was updated. */
  readonly updatedId?: bigint;
  /** By LAST_INSERT_ID(x) in an assignment. */
  readonly remembered?: bigint;
}

export const NO_COLLISIONS = { duplicates: 0, deleted: 0, changed: 0 } as const;

export function leastOf(left: bigint | undefined, right: bigint | undefined): bigint | undefined {
  return left === undefined || (right !== undefined && right < left) ? right : left;
}
