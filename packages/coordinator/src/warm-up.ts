// V8 compiles JavaScript as it runs, so a fresh server's first queries would take several times as long as later ones.
// While no client runs a statement, the usual paths run on a scratch table that is only ever in memory.
import assert from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { QuernError, type Table } from '@quern/core';
import { bindInsert, bindQuery, bindTableSchema } from '@quern/planner';
import { parse } from '@quern/sql';
import type { Services, StatementContext } from './statements/context.ts';
import { runInternally } from './statements/internal.ts';
import { parseSelect, run } from './statements/query.ts';

/** A client that has just had an answer is likely to ask again. */
const QUIET_MS = 50;
/** It looks for clients' statements, so that they need not tell it. */
const WATCH_MS = 2;
/** A server that has been busy for so long has been warmed by its clients. */
const GIVE_UP_MS = 60_000;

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

async function fillTable(context: StatementContext): Promise<Table> {
  const [create, fill] = [parse(CREATE), parse(FILL)];
  assert(create.kind === 'createTable' && fill.kind === 'insert');
  const schema = bindTableSchema(create, context.nested({ database: DATABASE }));
  const empty: Table = { ...schema, id: 0, database: DATABASE, name: 't', segments: [] };
  const bound = bindInsert(fill, context.nested({ database: DATABASE }, [empty]));
  const { reports } = await run(bound, context, { isScratch: true });
  return { ...empty, segments: reports.flatMap(({ segments }) => segments) };
}

async function runQuery(sql: string, table: Table, outer: StatementContext): Promise<void> {
  const context = outer.nested({ database: DATABASE }, [table]);
  const bound = await context.bind(() => bindQuery(parseSelect(sql), context));
  await run(bound, context, { isScratch: true, onResult: async () => {} });
}

export class WarmUp {
  private readonly services: Services;
  private readonly finished: Promise<void>;
  private isClosed = false;

  constructor(services: Services, durationMs: number) {
    this.services = services;
    this.finished = this.warm(durationMs).catch((err) => services.logger.debug({ err }, 'the warm-up failed'));
  }

  close(): Promise<void> {
    this.isClosed = true;
    return this.finished;
  }

  private get mayRun(): boolean {
    return !this.isClosed && this.services.activity.idleMs >= QUIET_MS;
  }

  private async warm(durationMs: number): Promise<void> {
    const lastMs = performance.now() + durationMs + GIVE_UP_MS;
    let table: Table | undefined;
    let turn = 0;
    for (let spentMs = 0; spentMs < durationMs && !this.isClosed && performance.now() < lastMs; ) {
      if (!this.mayRun) {
        await sleep(QUIET_MS);
        continue;
      }
      const startMs = performance.now();
      const hasEnded = await this.giveWay(async (context) => {
        if (table) await runQuery(QUERIES[turn++ % QUERIES.length], table, context);
        else table = await fillTable(context);
      });
      if (hasEnded) spentMs += performance.now() - startMs;
    }
  }

  /** Stops the work once a client's statement begins. Says whether it came to its end. */
  private async giveWay(work: (context: StatementContext) => Promise<void>): Promise<boolean> {
    const stop = new AbortController();
    const watch = setInterval(() => {
      if (!this.mayRun) stop.abort(new QuernError('interrupted', 'The warm-up gave way'));
    }, WATCH_MS);
    try {
      await runInternally(this.services, stop.signal, work);
      return true;
    } catch (error) {
      if (!stop.signal.aborted) throw error;
      return false;
    } finally {
      clearInterval(watch);
    }
  }
}
