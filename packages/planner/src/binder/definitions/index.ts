export { bindWrite, columnsCheckedWith, columnsUpdatedToNow, nowFor } from './row-rules.ts';
export { bindIndexes, keyColumnsNamed } from './table-indexes.ts';
export { bindTableSchema } from './table-schema.ts';
