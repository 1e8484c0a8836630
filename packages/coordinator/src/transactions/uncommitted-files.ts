import { filesOf, idsOf } from '@quern/core';
import type { SessionState } from '../session-state.ts';
import type { Services } from '../statements/context.ts';

/** Removes the files that a session wrote and that no commit, temporary table or open transaction has kept. */
export async function removeUnusedFiles({ catalog, logger }: Services, state: SessionState): Promise<void> {
  const { writtenSegments, temporaryTables, transaction } = state;
  if (writtenSegments.length === 0) return;
  const needed = new Set([
    ...temporaryTables.flatMap(({ segments }) => segments.flatMap(filesOf)),
    ...idsOf(transaction?.neededAmong(writtenSegments) ?? []),
  ]);
  const { kept = [], unused } = Object.groupBy(writtenSegments, ({ id }) => (needed.has(id) ? 'kept' : 'unused'));
  state.writtenSegments = kept;
  // A failure must not hide the statement's own outcome. The next start removes what is left.
  if (unused) await catalog.removeUnlogged(unused).catch((err) => logger.warn({ err }, 'could not remove files'));
}
