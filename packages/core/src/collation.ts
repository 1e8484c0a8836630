// The orders in which text can compare. Text that names none compares by its bytes.

export const DEFAULT_COLLATION = 'utf8mb4_0900_bin';

/** Each with MySQL's number for it. */
export const COLLATION_IDS = {
  utf8mb4_0900_bin: 309,
  utf8mb4_0900_ai_ci: 255,
  utf8mb4_0900_as_ci: 305,
  utf8mb4_0900_as_cs: 278,
  utf8mb4_bin: 46,
  utf8mb4_general_ci: 45,
  utf8mb4_unicode_ci: 224,
  utf8mb4_unicode_520_ci: 246,
} as const;

export type Collation = keyof typeof COLLATION_IDS;

/**
 * How firmly an expression holds to its collation, where that is not as a column does: `explicit` after COLLATE,
 * `none` where two collations met and neither won, and `coercible` for a literal.
 */
export type Coercibility = 'explicit' | 'none' | 'coercible';

const isCollation = (name: string): name is Collation => Object.hasOwn(COLLATION_IDS, name);

/** All text is utf8mb4, so a collation of utf8mb3 is its namesake. */
export function findCollation(name: string): Collation | undefined {
  const spelling = name.toLowerCase().replace(/^utf8(mb3)?_(?!0900)/, 'utf8mb4_');
  // MariaDB's name for the same order.
  if (spelling === 'utf8mb4_nopad_bin') return 'utf8mb4_0900_bin';
  return isCollation(spelling) ? spelling : undefined;
}

/** Whether trailing spaces count for nothing. */
export const padsSpaces = (collation: Collation): boolean => !collation.includes('_0900_');

export const ignoresCase = (collation: Collation): boolean => collation.endsWith('_ci');
