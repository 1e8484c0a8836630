export { type AddedRows, addRows } from './add-rows.ts';
export { insert, recordsInfo } from './insert.ts';
