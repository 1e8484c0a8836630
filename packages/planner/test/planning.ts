// Plans SQL against `t`, of three segments with known statistics, and `keyed`, its first segment with a primary key.
import { type ColumnStatistics, type Segment, SKETCH_REGISTERS, type Table } from '@quern/core';
import { type BindContext, bindQuery, bindTableSchema, planStatement, type QueryPlan } from '@quern/planner';
import { parse } from '@quern/sql';

const SEGMENT_ROWS = 1000;
/** Counts more values than any table has rows, so that bounds decide the estimates. */
export const FULL_SKETCH = new Uint8Array(SKETCH_REGISTERS).fill(40);

const context: BindContext = {
  session: { database: 'd', user: 'root', connectionId: 1, serverVersion: '8', nowMicros: 0n, timeZone: 'UTC' },
  table: (_, name) => (name === keyed.name ? keyed : table),
  view: () => undefined,
  variable: () => {
    throw new Error('These tests use no variables');
  },
  get files(): never {
    throw new Error('These tests read no files');
  },
};

const definition = parse(
  'CREATE TABLE t (id INT NOT NULL, small SMALLINT NOT NULL, maybe INT, big BIGINT NOT NULL, f DOUBLE NOT NULL, s TEXT NOT NULL)',
);
if (definition.kind !== 'createTable') throw new Error('Expected CREATE TABLE');
const schema = bindTableSchema(definition, context);

function segment(index: number): Segment {
  const first = BigInt(index * SEGMENT_ROWS);
  const statistics: Record<string, ColumnStatistics> = {
    id: { nullCount: 0, bounds: { min: first, max: first + BigInt(SEGMENT_ROWS - 1) } },
    small: { nullCount: 0, bounds: { min: 0n, max: 9n } },
    maybe: index === 0 ? { nullCount: SEGMENT_ROWS } : { nullCount: 5, bounds: { min: -3n, max: 7n } },
    big: { nullCount: 0, bounds: { min: 0n, max: 2n ** 63n - 1n } },
    // The last segment holds a NaN.
    f: index === 2 ? { nullCount: 0 } : { nullCount: 0, bounds: { min: 0, max: 1.5 } },
    s: { nullCount: 0 },
  };
  const byId = Object.fromEntries(
    schema.columns.map(({ id, name }) => [id, { ...statistics[name], sketch: FULL_SKETCH }]),
  );
  return { id: `segment-${index}`, rowCount: SEGMENT_ROWS, sizeBytes: 0, statistics: byId };
}

const table: Table = { ...schema, id: 1, database: 'd', name: 't', segments: [0, 1, 2].map(segment) };

const keyed: Table = {
  ...table,
  id: 2,
  name: 'keyed',
  segments: [segment(0)],
  indexes: [
    { name: 'PRIMARY', kind: 'primary', columns: [schema.columns[0].id] },
    { name: 'maybe', kind: 'unique', columns: [schema.columns[2].id] },
  ],
};

export function plan(sql: string, disabled: readonly string[] = []): QueryPlan {
  const statement = parse(sql);
  if (statement.kind !== 'select') throw new Error('Expected SELECT');
  return planStatement(bindQuery(statement, context), disabled);
}
