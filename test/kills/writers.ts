// Clients that each change their own part of a database, and know what it must hold.
import type { Connection } from 'mysql2/promise';
import type { Choices } from '../random/choices.ts';
import { rowsOf } from '../support/client.ts';

/** A number for each of a writer's rows or tables. */
export type Contents = Map<string, number>;

/** One commit. */
export interface Step {
  readonly statements: readonly string[];
  /** What the client sends for LOAD DATA LOCAL. */
  readonly upload?: string;
  readonly apply?: (contents: Contents) => unknown;
}

export interface Writer {
  next(contents: Contents): Step;
  read(sql: Connection): Promise<Contents>;
}

const TABLES = ['a', 'b'];
/** So many digests are too large for the log to carry. */
const LOAD_ROWS = 2500;

export const SET_UP = TABLES.map(
  (table) => `CREATE TABLE ${table} (writer INT, id INT, n BIGINT, digest TEXT, PRIMARY KEY (writer, id))`,
);

const range = (first: number, count: number): number[] => Array.from({ length: count }, (_, index) => first + index);

/** `share` is that of the steps that are not one-row inserts. All such writers use the same two tables. */
export function rowWriter(writer: number, share: number, choices: Choices): Writer {
  let nextId = 0;
  const newIds = (count: number): number[] => {
    nextId += count;
    return range(nextId - count, count);
  };
  const oldIds = (): number[] => range(choices.integer(0, nextId), choices.pick([1, 50, 2 * LOAD_ROWS]));
  const where = (ids: number[]) => `WHERE writer = ${writer} AND id BETWEEN ${ids[0]} AND ${ids.at(-1)}`;
  const numbered = (table: string, ids: number[]) =>
    `INSERT INTO ${table} SELECT ${writer}, number + ${ids[0]}, 1, MD5(number + ${ids[0]}) FROM numbers(${ids.length})`;
  /** `change` gives a row's new number, or undefined where there is to be no row. */
  const step = (statement: string, table: string, ids: number[], change: (n?: number) => number | undefined): Step => ({
    statements: [statement],
    apply(contents) {
      for (const key of ids.map((id) => `${table} ${id}`)) {
        const n = change(contents.get(key));
        if (n === undefined) contents.delete(key);
        else contents.set(key, n);
      }
    },
  });
  const insert = (table: string, [id] = newIds(1)) =>
    step(`INSERT INTO ${table} VALUES (${writer}, ${id}, 1, MD5(${id}))`, table, [id], () => 1);
  const insertMany = (table: string, ids = newIds(LOAD_ROWS)) => step(numbered(table, ids), table, ids, () => 1);
  const load = (table: string, ids = newIds(LOAD_ROWS)): Step => {
    const targets = `(id) SET writer = ${writer}, n = 1, digest = MD5(id)`;
    const statement = `LOAD DATA LOCAL INFILE 'ids' INTO TABLE ${table} ${targets}`;
    return { ...step(statement, table, ids, () => 1), upload: ids.join('\n') };
  };
  const update = (table: string, ids = oldIds()) =>
    step(`UPDATE ${table} SET n = n + 1 ${where(ids)}`, table, ids, (n) => n && n + 1);
  const remove = (table: string, ids = oldIds()) =>
    step(`DELETE FROM ${table} ${where(ids)}`, table, ids, () => undefined);
  const upsert = (table: string, ids = oldIds()) => {
    nextId = Math.max(nextId, ids[0] + ids.length);
    return step(`${numbered(table, ids)} ON DUPLICATE KEY UPDATE n = n + 10`, table, ids, (n) => (n ? n + 10 : 1));
  };
  const anyChange = (table: string) =>
    choices.pick([insert, insertMany, update, update, remove, remove, upsert])(table);
  const transaction = (): Step => {
    const steps = [...TABLES, choices.pick(TABLES)].map(anyChange);
    const statements = ['BEGIN', ...steps.flatMap(({ statements }) => statements)];
    if (choices.chance(0.2)) return { statements: [...statements, 'ROLLBACK'] };
    return { statements: [...statements, 'COMMIT'], apply: (contents) => steps.map(({ apply }) => apply?.(contents)) };
  };
  return {
    next: () =>
      (choices.chance(share) ? choices.pick([anyChange, anyChange, transaction, load]) : insert)(choices.pick(TABLES)),
    async read(sql) {
      const selects = TABLES.map(
        (table) => `SELECT CONCAT('${table} ', id), IF(digest = MD5(id), n, -1) FROM ${table} WHERE writer = ${writer}`,
      );
      const rows = await rowsOf(sql, selects.join(' UNION ALL '));
      const contents = new Map(rows.map(([key, n]) => [String(key), Number(n)]));
      return rows.length === contents.size ? contents : contents.set('repeated rows', rows.length - contents.size);
    },
  };
}

/** Makes and drops tables of its own, and has the row writers' tables rewritten under them. */
export function definer(choices: Choices): Writer {
  const create = (name: string, count = choices.pick([1, LOAD_ROWS]) + choices.integer(0, 99)): Step => ({
    statements: [`CREATE OR REPLACE TABLE ${name} AS SELECT MD5(number) AS digest FROM numbers(${count})`],
    apply: (contents) => contents.set(name, count),
  });
  const swap = (contents: Contents): Step => {
    const [x = 0, y = 0] = [contents.get('own_x'), contents.get('own_y')];
    const statements = ['RENAME TABLE own_x TO own_z, own_y TO own_x, own_z TO own_y'];
    return { statements, apply: (contents) => contents.set('own_x', y).set('own_y', x) };
  };
  return {
    next(contents) {
      const [name, shared] = [choices.pick(['own_x', 'own_y']), choices.pick(TABLES)];
      if (!contents.has(name)) return create(name);
      const drop = `DROP TABLE ${name} ${choices.pick(['', 'PURGE'])}`;
      return choices.pick<Step>([
        { statements: [`OPTIMIZE TABLE ${shared}`] },
        { statements: [`ALTER TABLE ${shared} MODIFY n ${choices.pick(['BIGINT', 'DOUBLE'])}`] },
        { statements: [`TRUNCATE ${name}`], apply: (contents) => contents.set(name, 0) },
        { statements: [drop], apply: (contents) => contents.delete(name) },
        contents.size === 2 ? swap(contents) : create(name),
        create(name),
      ]);
    },
    async read(sql) {
      const contents: Contents = new Map();
      for (const [name] of await rowsOf(sql, "SHOW TABLES LIKE 'own%'")) {
        contents.set(String(name), (await rowsOf(sql, `SELECT digest FROM ${name}`)).length);
      }
      return contents;
    },
  };
}
