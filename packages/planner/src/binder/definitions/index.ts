export { bindIndexes, keyColumnsNamed } from './table-indexes.ts';
export { bindTableSchema } from './table-schema.ts';
