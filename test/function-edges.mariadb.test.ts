// Runs every documented scalar function on NULL, empty, extreme and non-ASCII values, here and on MariaDB.
import { scalarFunctions } from '@quern/functions';
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { edgeCallsOf } from './support/edge-calls.ts';
import { type MariadbServer, startMariadb } from './support/mariadb-server.ts';
import { startTestServer, type TestServer } from './support/server.ts';
import { runScript, SCRIPT_CONNECTION } from './support/sql-script.ts';

/** Calls that are not compared, and why. */
const DIFFERENCES: Readonly<Record<string, RegExp>> = {
  'MariaDB lacks the function': /^(URL_|DATE_TRUNC|FORMAT_|IS_UUID|UUID_TO_BIN|BIN_TO_UUID|REGEXP_LIKE)|MEMBER OF/,
  'The answer is of the moment or of the server': /^(NOW|CUR|UTC_|UUID\(|RANDOM_BYTES|CONNECTION_ID|USER|VERSION)/,
  'MariaDB prints a rounded double, and PI, with a fixed number of places': /^(ROUND|TRUNCATE|FLOOR|CEIL)\(1e300|^PI/,
  'MariaDB adds places to a decimal that has fewer': /^TRUNCATE\(2.5, (2|100)\)/,
  'MariaDB takes a large double as unsigned': /^BIT_COUNT\(1e300/,
  'MariaDB skips empty matches': /^REGEXP_REPLACE\('ab,c', '',/,
  'MariaDB gives an empty string for no match': /^REGEXP_SUBSTR\((?!NULL|'ab,c', ('ab,c'|''|NULL))/,
  'MariaDB takes a NULL size as 0': /^SHA2.*NULL\)/,
  'MariaDB has a zero date': /^FROM_DAYS\(-?\d/,
  'MariaDB gives NULL outside the range': /^UNIX_TIMESTAMP\('\d|^UNCOMPRESSED_LENGTH\('(ab,c| )'/,
  "MariaDB's largest TIME has a fraction": /^TIMEDIFF.*59\.5|^SEC_TO_TIME\(1e300/,
  'MariaDB keeps the fraction': /^TIME_TO_SEC.*\./,
  'MariaDB reads a large index as negative': /^JSON_(?!EXTRACT|CONTAINS).*4294967295/,
  'MariaDB gives NULL where the path leads to no array':
    /^JSON_ARRAY_APPEND\(('(?!{"a)|.*"é"',)|^JSON_ARRAY_INSERT(?!.*a\[)/,
  'MariaDB takes any argument as JSON text or as a key': /^JSON_(VALID|QUOTE)\(12|^JSON_OBJECT\(NULL/,
  'MariaDB has no unsigned type in JSON': /^JSON_TYPE\('18/,
  'MariaDB lays objects out in another way': /^JSON_PRETTY\('{/,
  'MariaDB gives NULL for a lock without a name, and takes no number as one': /^\w+_LOCK\((NULL|''|12)/,
  'MariaDB takes no lock with a negative or NULL wait': /^GET_LOCK.*, (-|NULL)|^RELEASE_ALL_LOCKS/,
  'MariaDB gives only scalars': /^JSON_VALUE\('{"a.*'\$.a'/,
};

let servers: [TestServer, MariadbServer];
let connections: Connection[];

beforeAll(async () => {
  servers = await Promise.all([startTestServer(), startMariadb()]);
  connections = await Promise.all(servers.map((server) => server.connect(SCRIPT_CONNECTION)));
});

afterAll(async () => {
  for (const connection of connections) connection.destroy();
  await Promise.all(servers.map((server) => server.close()));
});

/** The wording of an error is each server's own, as is the last digit of a double. */
const comparable = (answer: string): string =>
  /^ERROR \d+/.exec(answer)?.[0] ??
  (/^-?\d+\.\d{13,}(e-?\d+)?$/.test(answer) ? Number(answer).toPrecision(13) : answer);

const isCompared = (call: string): boolean => Object.values(DIFFERENCES).every((calls) => !calls.test(call));

// At its edges, SLEEP would never end.
const cases = scalarFunctions
  .filter(({ name, doc }) => doc && name !== 'sleep')
  .map((declaration) => ({ name: declaration.name, calls: edgeCallsOf(declaration) }));

test.each(cases)('$name', async ({ calls }) => {
  const script = calls.map((call) => ({ preamble: '', sql: `SELECT ${call}`, answer: [] }));
  const [own, expected] = await Promise.all(
    connections.map(async (connection) =>
      (await runScript(script, connection)).map(
        ({ answer }, index) => `${calls[index]} gives ${comparable(answer[0])}`,
      ),
    ),
  );
  expect(own.filter((line) => /gives ERROR (1064|1105)$/.test(line))).toEqual([]);
  const compared = (lines: string[]): string[] => lines.filter((_, index) => isCompared(calls[index]));
  expect(compared(own)).toEqual(compared(expected));
});
