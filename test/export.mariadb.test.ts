// MySQL's own text format, beside what MariaDB writes for the same clauses.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { EDGE_ROWS, EVERY_TYPE } from './support/exported-rows.ts';
import { type MariadbServer, startMariadb } from './support/mariadb-server.ts';
import { startTestServer, type TestServer } from './support/server.ts';

let quern: TestServer;
let mariadb: MariadbServer;
let connections: Connection[];

beforeAll(async () => {
  [quern, mariadb] = await Promise.all([startTestServer(), startMariadb()]);
  connections = await Promise.all([quern.connect(), mariadb.connect({})]);
  for (const sql of ['CREATE DATABASE d', 'USE d', `CREATE TABLE t ${EVERY_TYPE}`, `INSERT INTO t ${EDGE_ROWS}`]) {
    for (const connection of connections) await connection.query(sql);
  }
});

afterAll(async () => {
  connections[1].destroy();
  await Promise.all([quern.close(), mariadb.close()]);
});

test.each([
  '',
  "FIELDS TERMINATED BY ','",
  `FIELDS TERMINATED BY ',' ENCLOSED BY '"'`,
  `FIELDS TERMINATED BY ';' OPTIONALLY ENCLOSED BY '"' LINES TERMINATED BY '\\r\\n'`,
  `FIELDS TERMINATED BY ',' ENCLOSED BY '"' ESCAPED BY '"'`,
  `FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"' ESCAPED BY ''`,
  "FIELDS TERMINATED BY ' '",
  "FIELDS TERMINATED BY '<a separator of more than sixteen bytes>' ESCAPED BY '^' LINES STARTING BY '>>'",
])('writes the same bytes with: %s', async (clauses) => {
  const files = [];
  for (const connection of connections) {
    const path = join(quern.importDir, crypto.randomUUID());
    await connection.query(`SELECT * FROM t ORDER BY id INTO OUTFILE '${path}' ${clauses}`);
    files.push(await readFile(path, 'latin1'));
  }
  expect(files[0]).toBe(files[1]);
});
