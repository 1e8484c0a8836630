// Resolves a statement's names and types, and gives its logical plan.
export type { BindContext } from './context.ts';
export { bindConstant } from './expression.ts';
export { bindInsert } from './insert.ts';
export { bindLoad } from './load.ts';
export { checkName } from './names.ts';
export { bindQuery } from './select.ts';
export { bindIndexes, keyColumnsNamed } from './table-indexes.ts';
export { bindTableSchema } from './table-schema.ts';
