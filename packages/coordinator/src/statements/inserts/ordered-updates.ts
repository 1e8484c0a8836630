// ON DUPLICATE KEY UPDATE for rows whose order matters. The coordinator takes them one by one, with compiled assignments.
import assert from 'node:assert';
import { setImmediate } from 'node:timers/promises';
import { type Index, literal, QuernError, type Table, type Value } from '@quern/core';
import { bindRowUpdate, type RowUpdate, type Upsert } from '@quern/planner';
import type { StatementContext } from '../context.ts';
import { singleRow } from '../query.ts';
import { duplicateEntry } from '../unique-keys.ts';
import { nearKeys, rowIdsIn, uniqueKeysOf } from './collisions.ts';
import { type HeldRow, HeldRows, type Row, writeRows } from './held-rows.ts';
import type { Numbering } from './numbering.ts';
import { leastOf, NO_COLLISIONS, type Resolution } from './resolution.ts';
import { listOf, queryOver, readRows, sameKey } from './staging.ts';

/** Other sessions get their turn after so many. */
const ROWS_PER_PAUSE = 256;

export interface UpdateRequest {
  readonly upsert: Upsert;
  /** Whether an update that would repeat a key is skipped. */
  readonly ignores: boolean;
  readonly numbering: Numbering | undefined;
  readonly context: StatementContext;
}

const areSame = (left: Value, right: Value): boolean =>
  left instanceof Uint8Array && right instanceof Uint8Array
    ? Buffer.compare(left, right) === 0
    : left === right || Object.is(left, right);

const wholeOrNothing = (value: Value): bigint | undefined => (typeof value === 'bigint' ? value : undefined);

/** Adds the table's rows that have a key of `added`, by their row ids. */
async function loadHolders(
  added: Table,
  loaded: Map<number, Row>,
  { upsert: { table }, context }: UpdateRequest,
): Promise<void> {
  for (const key of uniqueKeysOf(table)) {
    const present = nearKeys(table, added, key);
    if (present.segments.length === 0) continue;
    const inTable = rowIdsIn(table, present);
    const isMet = `EXISTS (SELECT 1 FROM added WHERE ${sameKey(key)})`;
    const sql = `SELECT present.row_id, ${listOf(table.columns, 'present')} FROM present WHERE ${isMet}`;
    await readRows(queryOver(sql, { present, added }, context), context, ([rowId, ...values]) => {
      loaded.set(inTable(Number(rowId)), values);
    });
  }
}

/** One run through the statement's rows. */
class Pass implements Disposable {
  readonly held: HeldRows;
  readonly result: { -readonly [Key in keyof Omit<Resolution, 'edit'>]: Resolution[Key] } = { ...NO_COLLISIONS };
  /** Each version of a row that took another key. */
  readonly moved: Row[] = [];
  private readonly request: UpdateRequest;
  private update: RowUpdate | undefined;
  private positions: readonly number[] = [];
  private writesKey = false;

  constructor(request: UpdateRequest) {
    this.request = request;
    this.held = new HeldRows(request.upsert.table, request.context);
  }

  /** The row is followed by its carried columns. */
  async take(inserted: Row): Promise<void> {
    const { held, result } = this;
    const {
      upsert: { table, remembered },
      numbering,
    } = this.request;
    const values = inserted.slice(0, table.columns.length);
    const keys = await held.keysOf(values);
    const row = held.holderOf(keys)?.row;
    const idOf = (of: Row): bigint | undefined =>
      numbering && wholeOrNothing(of[table.columns.indexOf(numbering.column)]);
    if (!row) {
      held.add({ values, keys, isStored: false });
      const id = idOf(values);
      if (id !== undefined && id >= (numbering?.first ?? id + 1n)) result.firstMade = leastOf(result.firstMade, id);
      return;
    }
    result.duplicates++;
    const updated = await this.updated(row.values, inserted);
    if (remembered)
      result.remembered = wholeOrNothing((updated ?? row.values)[table.columns.indexOf(remembered)]) ?? 0n;
    if (!updated) result.unchanged++;
    else if (await this.store(row, updated)) {
      result.changed++;
      result.updatedId = idOf(updated);
    }
  }

  [Symbol.dispose](): void {
    this.held[Symbol.dispose]();
    this.update?.direct?.[Symbol.dispose]();
  }

  private async store(row: HeldRow, values: Row): Promise<boolean> {
    const { held } = this;
    const keys = this.writesKey ? await held.keysOf(values) : row.keys;
    if (keys.some((key, position) => key !== row.keys[position])) {
      const rival = held.holderOf(keys, row);
      if (rival && this.request.ignores) return false;
      if (rival) throw this.repeated(values, rival.index);
      held.account(values);
      this.moved.push(values);
    }
    held.change(row, values, keys);
    return true;
  }

  private repeated(values: Row, index: Index): QuernError {
    const { table } = this.request.upsert;
    const positions = index.columns.map((id) => table.columns.findIndex((column) => column.id === id));
    return duplicateEntry(
      positions.map((at) => literal(values[at], table.columns[at].type)),
      index,
      table,
    );
  }

  /** Gives nothing where the row stays as it is. */
  private async updated(old: Row, inserted: Row): Promise<Row | undefined> {
    const pair = [...old, ...inserted];
    const update = this.update?.direct ? this.update : await this.bind(pair);
    const results = await this.compute(update, pair);
    const values = [...old];
    let isChanged = false;
    for (const [index, position] of this.positions.entries()) {
      values[position] = results[index];
      isChanged ||= index < update.assignedCount && !areSame(old[position], results[index]);
    }
    return isChanged ? values : undefined;
  }

  private async bind(pair: Row): Promise<RowUpdate> {
    const { upsert, context } = this.request;
    const update = await context.bind(() => bindRowUpdate(upsert, pair, context));
    this.update = update;
    this.positions = update.columns.map((column) => upsert.table.columns.indexOf(column));
    this.writesKey = update.columns.some(({ id }) => this.held.indexes.some(({ columns }) => columns.includes(id)));
    return update;
  }

  private async compute({ direct, query, columns }: RowUpdate, pair: Row): Promise<Row> {
    if (!direct) {
      const row = (await singleRow(query, this.request.context.nested())) ?? assert.fail('An update gave no row');
      return row.map(({ value }) => value);
    }
    const resultAt = await direct.at(pair);
    return columns.map(({ name }, position) => {
      try {
        return resultAt(position);
      } catch (error) {
        throw error instanceof QuernError ? new QuernError(error.kind, `${error.message} for column '${name}'`) : error;
      }
    });
  }
}

/** `added` holds staged rows, and `order` is as in `Staged`. */
export async function updateInOrder(
  added: Table,
  order: string,
  request: UpdateRequest,
): Promise<Resolution & { changesKeys: boolean }> {
  const {
    upsert: { table, carried },
    context,
  } = request;
  const columns = [...table.columns, ...carried.map(({ column }) => column)];
  const rows = queryOver(`SELECT ${listOf(columns, 'added')} FROM added ORDER BY ${order}`, { added }, context);
  const loaded = new Map<number, Row>();
  await loadHolders(added, loaded, request);
  for (;;) {
    using pass = new Pass(request);
    const { held, moved } = pass;
    for (const [rowId, values] of loaded) held.add({ values, keys: await held.keysOf(values), rowId, isStored: true });
    let count = 0;
    await readRows(rows, context, async (row) => {
      if (++count % ROWS_PER_PAUSE === 0) await setImmediate(undefined, { signal: context.reply.signal });
      await pass.take(row);
    });
    // A row may have taken the key of one that was not loaded. Then the pass is run again with that one in the way.
    const loadedCount = loaded.size;
    if (moved.length > 0)
      await loadHolders({ ...table, segments: await writeRows(moved, table, context) }, loaded, request);
    if (loaded.size === loadedCount) return { ...pass.result, edit: await held.edit(), changesKeys: moved.length > 0 };
  }
}
