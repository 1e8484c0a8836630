export { bindInsert } from './insert.ts';
