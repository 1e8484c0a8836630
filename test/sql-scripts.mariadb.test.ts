// Checks the answers that the scripts in test/sql record against MariaDB's.
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { type MariadbServer, startMariadb } from './support/mariadb-server.ts';
import {
  type Entry,
  marked,
  printScript,
  readScript,
  runScript,
  SCRIPT_CONNECTION,
  scriptNames,
} from './support/sql-script.ts';

let mariadb: MariadbServer;

beforeAll(async () => {
  mariadb = await startMariadb();
});

afterAll(() => mariadb.close());

const isShared = (entry: Entry): boolean =>
  !/^EXPLAIN|^SET (disabled_optimizations|function_implementation|spill_threshold)/.test(entry.sql) &&
  ['quern', 'differs'].every((mark) => marked(entry, mark).length === 0);

const inMariadbDialect = (entry: Entry): Entry => ({
  ...entry,
  sql: entry.sql.replace(
    /\bnumbers\((\d+)\)/g,
    (_, count) => `(SELECT CAST(seq AS SIGNED) - 1 AS number FROM seq_1_to_${count}) AS numbers`,
  ),
});

/** The wording of an error is each server's own. */
const withBareCodes = (entry: Entry): Entry => ({
  ...entry,
  answer: /^ERROR \d+/.exec(entry.answer[0] ?? '') ?? entry.answer,
});

test.each(scriptNames)('%s', async (name) => {
  const connection = await mariadb.connect(SCRIPT_CONNECTION);
  onTestFinished(() => connection.destroy());
  const recorded = readScript(name).filter(isShared).map(inMariadbDialect);
  const replayed = await runScript(recorded, connection);
  expect(printScript(recorded.map(withBareCodes))).toBe(printScript(replayed.map(withBareCodes)));
});
