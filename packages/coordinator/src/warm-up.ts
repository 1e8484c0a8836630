// V8 compiles JavaScript as it runs, so a fresh server's first queries would take several times as long as later ones.
// Before the port opens, the usual paths run on a scratch table, which is never committed.
import assert from 'node:assert';
import type { Table } from '@quern/core';
import { bindInsert, bindTableSchema } from '@quern/planner';
import { parse } from '@quern/sql';
import type { Services } from './statements/context.ts';
import { execute } from './statements/execute.ts';
import { runInternally } from './statements/internal.ts';
import { runWrite } from './statements/write.ts';

const DATABASE = 'scratch';
const CREATE = 'CREATE TABLE t (id BIGINT NOT NULL, small SMALLINT NOT NULL, day DATE NOT NULL, label TEXT NOT NULL)';
const FILL = `INSERT INTO t SELECT (number % 2000) * 6000000007, number % 251, FROM_DAYS(738000 + number DIV 100000),
  CONCAT('label ', number % 1999) FROM numbers(400000)`;

const QUERIES = [
  'SELECT COUNT(*), MIN(day) FROM t',
  'SELECT COUNT(*) FROM t WHERE small = 7',
  'SELECT SUM(small), SUM(small + 1), AVG(id) FROM t',
  'SELECT small, COUNT(*) FROM t WHERE small < 3 GROUP BY small ORDER BY 2',
  "SELECT label, COUNT(*) c FROM t WHERE small IN (1, 5) AND day >= '2020-08-02' GROUP BY 1 ORDER BY c DESC LIMIT 5",
  "SELECT small, COUNT(DISTINCT id) FROM t WHERE small > 240 AND label <> '' GROUP BY 1 ORDER BY 2 DESC LIMIT 5, 5",
  "SELECT CONCAT(label, '!') k, COUNT(*) FROM t WHERE small <> 0 AND small <= 9 GROUP BY k ORDER BY k LIMIT 500, 5",
  "SELECT * FROM t WHERE label LIKE '%199%' ORDER BY id LIMIT 5",
  `SELECT a.label, SUM(a.small * 1.5) FROM t a, (SELECT DISTINCT small, label FROM t WHERE small = 3) b, numbers(9) n
   WHERE a.label = b.label AND a.small = n.number AND b.small > 1 GROUP BY 1 ORDER BY 2 DESC, 1`,
  `SELECT a.day, COUNT(*) FROM t a JOIN numbers(5) n ON a.small = n.number WHERE a.small < 5 AND a.id >
   (SELECT AVG(b.id) FROM t b WHERE b.small = a.small AND b.small < 9) AND NOT EXISTS
   (SELECT * FROM t c WHERE c.id = a.id AND c.small = 200 AND c.day > a.day) GROUP BY 1 ORDER BY 1`,
];

export function warmUp(services: Services, durationMs: number): Promise<void> {
  const endMs = performance.now() + durationMs;
  const [create, fill] = [parse(CREATE), parse(FILL)];
  assert(create.kind === 'createTable' && fill.kind === 'insert');
  return runInternally(services, new AbortController().signal, async (context) => {
    const contextWith = (table: Table) => context.nested({ database: DATABASE }, [table]);
    const schema = bindTableSchema(create, context.nested({ database: DATABASE }));
    const empty: Table = { ...schema, id: 0, database: DATABASE, name: 't', segments: [] };
    const reports = await runWrite(bindInsert(fill, contextWith(empty)), context);
    const table = { ...empty, segments: reports.flatMap(({ segments }) => segments) };
    for (let turn = 0; performance.now() < endMs; turn++) {
      await execute(parse(QUERIES[turn % QUERIES.length]), contextWith(table));
    }
  });
}
