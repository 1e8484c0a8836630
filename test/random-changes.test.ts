// Random changes to a table of several blocks must leave the rows that they leave in DuckDB, and queries over the
// deleted, borrowed and filled-in parts must agree. RANDOM_SEED and RANDOM_ROUNDS widen the search.
import { DuckDBInstance } from '@duckdb/node-api';
import { expect, onTestFinished, test } from 'vitest';
import { Choices } from './random/choices.ts';
import { connectToDatabase } from './support/client.ts';
import { startTestServer } from './support/server.ts';

const firstSeed = Number(process.env.RANDOM_SEED ?? 1);
const seeds = Array.from({ length: Number(process.env.RANDOM_ROUNDS ?? 2) }, (_, round) => firstSeed + round);
const ROWS = 40_000;
const STEPS = 20;

interface Column {
  readonly name: string;
  readonly type: string;
  /** A value made from a whole number. */
  readonly of: (number: string) => string;
}

const KINDS: readonly Omit<Column, 'name'>[] = [
  { type: 'INT', of: (number) => `NULLIF(${number} % 1000, 7)` },
  { type: 'BIGINT', of: (number) => `${number} * 6000000007` },
  { type: 'VARCHAR(40)', of: (number) => `CONCAT('label ', ${number} % 50)` },
  { type: 'VARCHAR(40)', of: (number) => `CASE WHEN ${number} % 9 > 0 THEN MD5(CONCAT(${number})) END` },
  { type: 'DOUBLE', of: (number) => `${number} % 64 * 0.25 + 0.125` },
  { type: 'DECIMAL(30, 2)', of: (number) => `${number} * 10000000000000000.25` },
];

/** The same text for both engines, or Quern's and then DuckDB's. */
type Step = string | readonly [string, string | undefined];

class Changes {
  private readonly choices: Choices;
  private columns: Column[] = KINDS.map((kind, index) => ({ ...kind, name: `c${index}` }));
  private nextId = 0;
  private nextColumn = KINDS.length;

  constructor(choices: Choices) {
    this.choices = choices;
  }

  start(): Step[] {
    const definitions = this.columns.map(({ name, type }) => `${name} ${type}`);
    return [`CREATE TABLE t (id BIGINT PRIMARY KEY, ${definitions})`, this.insert(ROWS)];
  }

  next(): Step {
    const { choices } = this;
    return choices.weighted<Step>([
      [6, () => `UPDATE t SET ${this.assignments('id')} WHERE ${this.condition()}`],
      [2, () => this.joinedUpdate()],
      [3, () => `DELETE FROM t WHERE ${this.condition()} AND id % ${choices.pick([1, 5, 5])} = 0 AND id > 99`],
      [2, () => this.insert(choices.pick([1, 300, 9000]))],
      [1, () => this.addColumn()],
      [1, () => this.retype()],
      [0.5, () => ['OPTIMIZE TABLE t', undefined]],
    ]);
  }

  queries(): string[] {
    const { name } = this.choices.pick(this.columns);
    const everything = this.columns.map((column) => `COUNT(${column.name}), MIN(${column.name}), MAX(${column.name})`);
    return [
      `SELECT COUNT(*), ${everything} FROM t`,
      `SELECT COUNT(*), SUM(id), COUNT(DISTINCT ${name}) FROM t WHERE ${this.condition()}`,
      `SELECT ${name}, COUNT(*), SUM(id) FROM t GROUP BY 1 ORDER BY 2 DESC, 3 LIMIT 5`,
      `SELECT * FROM t WHERE ${name} IS NOT NULL ORDER BY ${name} DESC, id LIMIT 7`,
    ];
  }

  private insert(count: number): Step {
    const id = `(number + ${this.nextId})`;
    this.nextId += count;
    const select = `INSERT INTO t SELECT ${id}, ${this.columns.map(({ of }) => of(id))}`;
    return [`${select} FROM numbers(${count})`, `${select} FROM range(${count}) AS numbers(number)`];
  }

  private assignments(source: string): string[] {
    const { choices, columns } = this;
    const picked = new Set(choices.list(1, choices.pick([1, 2, 20]), () => choices.pick(columns)));
    const valueFor = ({ of }: Column) => (choices.chance(0.1) ? 'NULL' : of(`(${source} + ${choices.integer(0, 3)})`));
    return Array.from(picked, (column) => `${column.name} = ${valueFor(column)}`);
  }

  private joinedUpdate(): Step {
    const others = `(SELECT id + 1 AS next_id FROM t WHERE ${this.condition()}) AS others`;
    const assignments = this.assignments('next_id');
    return [
      `UPDATE t, ${others} SET ${assignments} WHERE id = next_id`,
      `UPDATE t SET ${assignments} FROM ${others} WHERE id = next_id`,
    ];
  }

  private addColumn(): Step {
    const { choices } = this;
    const column = { ...choices.pick(KINDS), name: `c${this.nextColumn++}` };
    this.columns = [...this.columns, column];
    const filler = choices.chance(0.5) ? 'NULL' : column.type.startsWith('VARCHAR') ? "'label 3'" : '3';
    return `ALTER TABLE t ADD COLUMN ${column.name} ${column.type} DEFAULT ${filler}`;
  }

  /** Both types hold every value exactly, and neither stores it as the other does. */
  private retype(): Step {
    const column = this.columns.find(({ type }) => type === 'INT') ?? this.columns[0];
    const type = column.type === 'INT' ? 'DOUBLE' : 'INT';
    this.columns = this.columns.with(this.columns.indexOf(column), { ...column, type });
    return [`ALTER TABLE t MODIFY ${column.name} ${type}`, `ALTER TABLE t ALTER ${column.name} TYPE ${type}`];
  }

  private condition(): string {
    const { choices } = this;
    const { name, of } = choices.pick(this.columns);
    const id = choices.integer(0, this.nextId);
    return choices.pick([
      `id % ${choices.pick([2, 3, 100])} = 1`,
      `id = ${id}`,
      `id BETWEEN ${id} AND ${id + choices.pick([10, 9000, 30_000])}`,
      `${name} ${choices.pick(['=', '<', '>=', '<>'])} ${of(`(${id} + 0 * 9000000000)`)}`,
      `${name} IS NULL`,
      'id >= 0',
    ]);
  }
}

/** The engines print whole doubles differently. */
const printed = (rows: readonly (readonly unknown[])[]): string[] =>
  rows.map((row) => row.map((value) => String(value).replace(/\.0+$/, '')).join(' | '));

test.for(seeds)('seed %i leaves the rows that DuckDB has', async (seed) => {
  const server = await startTestServer({ workers: seed % 2 === 0 ? 2 : 0 });
  onTestFinished(() => server.close());
  const quern = await connectToDatabase(server);
  const duckdb = await (await DuckDBInstance.create(':memory:')).connect();
  onTestFinished(() => duckdb.closeSync());
  const history: string[] = [];
  const apply = async (step: Step): Promise<void> => {
    const [own, theirs] = typeof step === 'string' ? [step, step] : step;
    history.push(own);
    await quern.query(own);
    if (theirs) await duckdb.run(theirs);
  };
  const compare = async (sql: string): Promise<void> => {
    const [rows] = await quern.query({ sql, typeCast: (field) => field.string() });
    const expected = (await duckdb.runAndReadAll(sql)).getRows();
    expect(printed(rows as unknown[][]), [...history, sql].join(';\n')).toEqual(printed(expected));
  };
  const changes = new Changes(Choices.seeded(seed));
  for (const step of changes.start()) await apply(step);
  for (let step = 0; step < STEPS; step++) {
    await apply(changes.next());
    for (const sql of changes.queries()) await compare(sql);
  }
  await compare('SELECT * FROM t WHERE id % 7 = 0 ORDER BY id');
});
