// When a session's transaction begins and ends.
import { QuernError } from '@quern/core';
import type { Outcome } from '@quern/mysql';
import type { Statement, TransactionCharacteristics } from '@quern/sql';
import { characteristicsOf, type SessionState } from '../session-state.ts';
import type { StatementContext } from '../statements/context.ts';
import { parseIsolation, takesSnapshotPerStatement } from '../variables/parsers.ts';
import { isConflict, retrying } from './conflicts.ts';
import { lockingReadsIn, withLockingReads } from './locking-reads.ts';
import { unknownSavepoint } from './savepoints.ts';
import { type Characteristics, readOnlyTransaction, Transaction } from './transaction.ts';

/** Rolls back whatever has not been committed. */
export function endTransaction(state: SessionState): void {
  state.transaction?.end();
  state.transaction = undefined;
}

/** The client will try again at once, and must then see the commit that it lost to. */
async function giveUp({ state, services }: StatementContext): Promise<void> {
  endTransaction(state);
  await services.catalog.settled();
}

/** The transaction is over, whether or not this succeeds. */
export async function commitTransaction(context: StatementContext): Promise<void> {
  try {
    await context.state.transaction?.commit(context);
  } catch (error) {
    await giveUp(context);
    throw error;
  }
  endTransaction(context.state);
}

/** Commits what is open, then runs a statement that cannot be part of a transaction. */
export async function outsideTransaction(
  context: StatementContext,
  run: (context: StatementContext) => Promise<Outcome>,
): Promise<Outcome> {
  const { services, state } = context;
  await commitTransaction(context);
  state.nextTransaction = undefined;
  if (state.variables.characteristics.isReadOnly) throw readOnlyTransaction();
  return retrying(state, async (isRetry) => {
    if (isRetry) await services.catalog.settled();
    return run(context.latest());
  });
}

export function beginTransaction(context: StatementContext, wanted: Partial<Characteristics>): Transaction {
  const { services, state } = context;
  state.transaction = new Transaction(services, state, { ...characteristicsOf(state), ...wanted });
  state.nextTransaction = undefined;
  return state.transaction;
}

export async function finishTransaction(
  { kind, afterwards }: Statement & { kind: 'commit' | 'rollback' },
  context: StatementContext,
): Promise<Outcome> {
  const { state } = context;
  const characteristics = state.transaction?.characteristics ?? characteristicsOf(state);
  state.nextTransaction = undefined;
  if (kind === 'commit') await commitTransaction(context);
  else endTransaction(state);
  if (afterwards === 'chain') beginTransaction(context, characteristics);
  return { disconnects: afterwards === 'release' };
}

export function useSavepoint(
  { kind, name }: Statement & { kind: 'savepoint' | 'rollbackToSavepoint' | 'releaseSavepoint' },
  context: StatementContext,
): Outcome {
  const { transaction, variables } = context.state;
  if (kind === 'savepoint') {
    if (transaction || !variables.autocommit) (transaction ?? beginTransaction(context, {})).setSavepoint(name);
  } else if (!transaction) throw unknownSavepoint(name);
  else if (kind === 'rollbackToSavepoint') transaction.rollBackTo(name);
  else transaction.releaseSavepoint(name);
  return {};
}

export function setNextTransaction({ isolation, readOnly }: TransactionCharacteristics, state: SessionState): Outcome {
  if (state.transaction) {
    const message = "Transaction characteristics can't be changed while a transaction is in progress";
    throw new QuernError('transactionInProgress', message);
  }
  const level = isolation && parseIsolation(isolation, 'transaction_isolation');
  state.nextTransaction = {
    ...state.nextTransaction,
    ...(level && { takesSnapshotPerStatement: takesSnapshotPerStatement(level) }),
    ...(readOnly !== undefined && { isReadOnly: readOnly }),
  };
  return {};
}

/** Runs a statement that may use tables. With autocommit off, the first that does so begins a transaction. */
export async function inTransaction(
  statement: Statement,
  context: StatementContext,
  run: (context: StatementContext) => Promise<Outcome>,
): Promise<Outcome> {
  const { services, state, resources } = context;
  const { transaction: open, variables } = state;
  const transaction =
    open ?? (variables.autocommit ? undefined : new Transaction(services, state, characteristicsOf(state)));
  state.transaction = transaction;
  try {
    if (!transaction) {
      resources.hasLockingRead = statement.kind !== 'select' && lockingReadsIn(statement).length > 0;
      return await run(context);
    }
    await transaction.beginStatement(context);
    return await withLockingReads(statement, transaction, context.within(transaction), run);
  } catch (error) {
    if (isConflict(error)) await giveUp(context);
    throw error;
  } finally {
    if (!open && !transaction?.hasSnapshot) endTransaction(state);
    if (resources.tablesRead.size > 0) state.nextTransaction = undefined;
  }
}
