export type * from './ast.ts';
export { hasSubquery, partsOf, queryOf, selectOf } from './nodes.ts';
export { splitAtPlaceholders } from './prepared.ts';
export { parse } from './statement.ts';
export { MAX_NESTING, MAX_TABLES, nestingTooDeep, tooManyTables } from './tokens.ts';
