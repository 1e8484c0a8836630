export { type SortedRows, sortSink } from './sort-sink.ts';
export { mergeSource, sortedSource } from './sources.ts';
