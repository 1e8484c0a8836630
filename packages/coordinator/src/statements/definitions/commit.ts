import type { Change } from '@quern/catalog';
import { type ErrorKind, QuernError } from '@quern/core';
import type { StatementContext } from '../context.ts';

/**
 * Commits changes, and tells whether they applied. An error of the tolerated kind becomes a note. The commit decides
 * whether a name is taken, so two sessions can race safely.
 */
export async function commitOrNote(
  changes: readonly Change[],
  tolerated: ErrorKind | false,
  { services, state }: StatementContext,
): Promise<boolean> {
  try {
    await services.catalog.submit(changes);
    return true;
  } catch (error) {
    if (!(error instanceof QuernError && error.kind === tolerated)) throw error;
    // What took the name may still be on its way to the disk.
    await services.catalog.whenDurable();
    state.warnings.push({ level: 'Note', error });
    return false;
  }
}
