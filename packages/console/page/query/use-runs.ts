import { useEffect, useRef, useState } from 'preact/hooks';
import { asError } from '../parts.tsx';
import { type Answer, readAnswer } from '../server/answer.ts';
import type { Server } from '../server/server.ts';
import { databaseUsedBy, type Statement } from './statements.ts';

/** Earlier results of a script are let go, so that a long one can't fill the page's memory. */
const MAX_KEPT_RUNS = 20;

export interface Run {
  /** Its place in the script, from 1. */
  readonly number: number;
  readonly statement: Statement;
  readonly database: string | undefined;
  readonly startMs: number;
  readonly outcome:
    | { readonly kind: 'running'; readonly rowCount: number }
    | { readonly kind: 'answered'; readonly answer: Answer }
    | { readonly kind: 'failed'; readonly error: Error }
    | { readonly kind: 'cancelled' };
}

/** Each request is a session of its own, so the page keeps the current database, and USE only checks the name. */
export function useRuns(server: Server, onUse: (database: string) => void) {
  const [runs, setRuns] = useState<readonly Run[]>([]);
  const controller = useRef<AbortController | undefined>(undefined);
  const cancel = (): void => controller.current?.abort();
  useEffect(() => cancel, []);

  async function outcomeOf(
    sql: string,
    database: Run['database'],
    signal: AbortSignal,
    onRows: (count: number) => void,
  ) {
    try {
      const parameters = { database, profile: 'true' };
      return {
        kind: 'answered',
        answer: await readAnswer(await server.query(sql, parameters, signal), onRows),
      } as const;
    } catch (error) {
      return signal.aborted ? ({ kind: 'cancelled' } as const) : ({ kind: 'failed', error: asError(error) } as const);
    }
  }

  /** Stops at the first statement that fails. Gives the runs that are kept, or none if a script is running already. */
  async function runAll(statements: readonly Statement[], firstDatabase: Run['database']): Promise<readonly Run[]> {
    if (controller.current) return [];
    controller.current = new AbortController();
    const { signal } = controller.current;
    let [database, done]: [Run['database'], Run[]] = [firstDatabase, []];
    for (const [index, statement] of statements.entries()) {
      const used = databaseUsedBy(statement);
      database = used ?? database;
      const run = { number: index + 1, statement, database, startMs: performance.now() };
      const onRows = (rowCount: number): void => setRuns([...done, { ...run, outcome: { kind: 'running', rowCount } }]);
      onRows(0);
      const outcome = await outcomeOf(used ? 'SELECT DATABASE()' : statement.sql, database, signal, onRows);
      done = [...done, { ...run, outcome }].slice(-MAX_KEPT_RUNS);
      setRuns(done);
      if (outcome.kind !== 'answered') break;
      if (used) onUse(used);
    }
    controller.current = undefined;
    return done;
  }

  return { runs, isRunning: runs.at(-1)?.outcome.kind === 'running', runAll, cancel };
}
