export { backUp, type CopyReport, listBackups, restore } from './backup.ts';
export { Catalog, type HeldSnapshot } from './catalog.ts';
export type { AlterTable, Change, CreateTable, EditRows, TableChange } from './change.ts';
export { clockMicros } from './clock.ts';
export { DoubtfulCommitError } from './commit-log.ts';
export { LabelUsedError } from './labels.ts';
export { epochOf } from './query-id.ts';
export type { Snapshot } from './snapshot.ts';
export { changedTable, newTable, versionOf } from './table-change.ts';
