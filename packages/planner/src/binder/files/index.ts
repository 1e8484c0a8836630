export * from './access.ts';
export { bindLoad } from './load.ts';
export { bindRows } from './rows.ts';
