/** A table that both engines load from the same Parquet file. */
export interface BenchTable {
  readonly name: string;
  /** Definitions that both dialects accept. */
  readonly columns: readonly string[];
  /** For the columns that the file holds in another form: the value, in each dialect. */
  readonly conversions?: readonly { column: string; quern: string; duckdb: string }[];
  /** DuckDB's SQL for the file's rows. It may use the random macros of generate.ts. */
  generator(rows: number): { setup?: string; select: string };
}

export const createStatement = (table: BenchTable): string =>
  `CREATE TABLE ${table.name} (${table.columns.join(', ')})`;

export const nullable = (share: number, stream: number, value: string): string =>
  `CASE WHEN unit(i, ${stream}) >= ${share} THEN ${value} END`;

export const skewed = (choices: string[], key: string, stream: number): string =>
  `[${choices.map((choice) => `'${choice}'`)}][1 + zipf(${key}, ${stream}, ${choices.length}, 1)]`;

/** `columnsOf` gives each column's definition and value. `i` numbers the rows. */
export function tableOfValues(name: string, columnsOf: (rows: number) => Record<string, string>): BenchTable {
  return {
    name,
    columns: Object.keys(columnsOf(0)),
    generator(rows) {
      const columns = Object.entries(columnsOf(rows)).map(([definition, value]) => {
        const [column, type] = definition.split(' ');
        return `(${value})::${type} AS ${column}`;
      });
      return { select: `SELECT ${columns} FROM range(${rows}) t(i)` };
    },
  };
}
