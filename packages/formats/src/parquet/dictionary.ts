import { sharedEntries } from '../arrow/dictionaries.ts';
import type { Mapping } from '../arrow/values.ts';
import type { FileDictionary } from '../file-chunk.ts';
import type { Batch } from './decoder.ts';

export interface Dictionary extends FileDictionary {
  readonly meanEntryBytes: number;
}

/** The dictionary that coded batches share. Absent if an entry is long, or is bad and so has to be traced to a row. */
export function dictionaryOf(batches: readonly Batch[], leaf: Mapping): Dictionary | undefined {
  const offsets = sharedEntries(batches[0].entries(), leaf)?.offsets;
  if (!offsets) return undefined;
  const size = offsets.length - 1;
  return {
    size,
    rowCount: batches.reduce((sum, batch) => sum + batch.rowCount, 0),
    hasNullRows: batches.some((batch) => batch.hasNulls),
    meanEntryBytes: offsets[size] / size,
    // The cursor removes the batches that it has finished with from this array.
    entries: () => ({ physical: 'string', ...batches[0].entries().strings() }),
  };
}
