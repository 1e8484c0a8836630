import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import type { Connection, ConnectionOptions } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { codeOf, SETUP } from './accounts/cases.ts';
import { rowsOf } from './support/client.ts';
import { startTestServer, type TestServer } from './support/server.ts';

let server: TestServer;
let root: Connection;

const connect = (user: string, options: ConnectionOptions = {}) =>
  server.connect({ user, rowsAsArray: true, ...options });
const loginCode = (user: string, password = '') => codeOf(connect(user, { password }));
const column = async (connection: Connection, sql: string) => (await rowsOf(connection, sql)).map(([value]) => value);
const messageOf = (attempt: Promise<unknown>): Promise<string> => attempt.then(String, ({ message }) => message);

async function asRoot(...statements: string[]): Promise<void> {
  for (const sql of statements) await root.query(sql);
}

async function newUser(name: string, ...grants: string[]): Promise<Connection> {
  await asRoot(`CREATE USER ${name}`, ...grants.map((grant) => `GRANT ${grant} TO ${name}`));
  return connect(name);
}

beforeAll(async () => {
  server = await startTestServer();
  root = await connect('root');
  await asRoot(...SETUP);
});
afterAll(() => server.close());

describe('logging in', () => {
  test.each(['mysql_native_password', 'caching_sha2_password'])(
    'with %s takes the present password',
    async (method) => {
      await asRoot(`CREATE USER ${method} IDENTIFIED WITH ${method} BY 'sécret'`);
      const own = await connect(method, { password: 'sécret' });
      expect([await loginCode(method), await loginCode(method, 'other')]).toEqual([1045, 1045]);
      expect(await codeOf(own.query("SET PASSWORD = 'other' REPLACE 'wrong'"))).toBe(3891);
      await own.query("ALTER USER USER() IDENTIFIED BY 'other' REPLACE 'sécret'");
      expect([await loginCode(method, 'sécret'), await loginCode(method, 'other')]).toEqual([1045, 0]);
      expect(await codeOf(own.query("SET PASSWORD FOR bob = 'x'"))).toBe(1227);
      expect(await codeOf(own.query('ALTER USER CURRENT_USER REQUIRE NONE'))).toBe(1227);
      expect(await column(own, 'SHOW CREATE USER CURRENT_USER')).toEqual([
        `CREATE USER \`${method}\`@\`%\` IDENTIFIED WITH '${method}' AS <secret> REQUIRE NONE ACCOUNT UNLOCK`,
      ]);

      // From its hash alone, the account is as it is after a restart.
      const [definition] = await column(root, `SHOW CREATE USER ${method}`);
      await asRoot(`DROP USER ${method}`, String(definition));
      const options = { allowPublicKeyRetrieval: true };
      expect(await codeOf(connect(method, { ...options, password: 'wrong' }))).toBe(1045);
      await connect(method, { ...options, password: 'other' });
      expect(await loginCode(method, 'other')).toBe(0);
    },
  );

  test('fails alike for a stranger, a wrong password and a missing TLS', async () => {
    await asRoot("CREATE USER known IDENTIFIED BY 'right'", "CREATE USER careful IDENTIFIED BY 'x' REQUIRE SSL");
    for (const user of ['known', 'careful', 'stranger', 'server']) {
      const message = await messageOf(connect(user, { password: 'x' }));
      expect(message).toBe(`Access denied for user '${user}'@'127.0.0.1' (using password: YES)`);
    }
    expect(await loginCode('stranger')).toBe(1045);
  });

  test('takes the account with the closest host', async () => {
    const hosts = ['127.0.0.1', 'localhost', '127.0.0.0/255.255.0.0', '127.0.0.0/8', '127.0._.%', '127.%', '%'];
    await asRoot(...[...hosts, '10.%', '::2', '127.0.0.2'].toReversed().map((host) => `CREATE USER near@'${host}'`));
    for (const host of hosts) {
      const names = await rowsOf(await connect('near'), 'SELECT CURRENT_USER(), USER()');
      expect(names).toEqual([[`near@${host}`, 'near@127.0.0.1']]);
      await asRoot(`DROP USER near@'${host}'`);
    }
    expect(await loginCode('near')).toBe(1045);
    await asRoot('DROP USER near@127.0.0.2');
  });

  test('to a database tells only those who may use it whether it exists', async () => {
    await newUser('guest', 'SELECT ON shop.a', 'SELECT ON absent.*');
    const codes = ['shop', 'other', 'missing', 'absent'].map((database) => codeOf(connect('guest', { database })));
    expect(await Promise.all(codes)).toEqual([0, 1044, 1044, 1049]);
  });
});

test('an open session meets a revoke, a lock, a renaming and a drop at its next statement', async () => {
  const eve = await newUser('eve', 'SELECT, INSERT ON shop.*');
  await eve.query("PREPARE reading FROM 'SELECT * FROM shop.b'");
  await eve.query('BEGIN');
  await eve.query('EXECUTE reading');
  await eve.query('INSERT INTO shop.b VALUES (7, 7)');
  await asRoot('REVOKE SELECT ON shop.* FROM eve');
  expect(await codeOf(eve.query('EXECUTE reading'))).toBe(1142);
  await asRoot('ALTER USER eve ACCOUNT LOCK');
  expect([await codeOf(eve.query('COMMIT')), await loginCode('eve'), await loginCode('eve', 'x')]).toEqual([
    3118, 3118, 1045,
  ]);
  await asRoot('ALTER USER eve ACCOUNT UNLOCK', 'RENAME USER eve TO eva');
  await eve.query('COMMIT');
  expect(await column(root, 'SELECT id FROM b')).toEqual([1]);
  expect(await column(eve, 'SELECT CURRENT_USER')).toEqual(['eva@%']);
  await asRoot('DROP USER eva', 'CREATE USER eva', 'GRANT ALL ON shop.* TO eva');
  expect(await codeOf(eve.query('SELECT 1'))).toBe(1045);
});

test('SHOW GRANTS gives statements that grant the same', async () => {
  const grants = ['SELECT, SHOW VIEW ON v', 'ALL ON *', 'FILE, USAGE ON *.*', 'GRANT OPTION ON `my\\_db\\%`.*'];
  const fay = await newUser('fay', ...grants, 'INSERT, DELETE ON TABLE a');
  await asRoot('REVOKE DELETE ON shop.a FROM fay');
  const shown = await column(fay, 'SHOW GRANTS');
  expect(shown).toEqual([
    'GRANT FILE ON *.* TO `fay`@`%`',
    'GRANT USAGE ON `my_db\\%`.* TO `fay`@`%` WITH GRANT OPTION',
    'GRANT ALL PRIVILEGES ON `shop`.* TO `fay`@`%`',
    'GRANT INSERT ON `shop`.`a` TO `fay`@`%`',
    'GRANT SELECT, SHOW VIEW ON `shop`.`v` TO `fay`@`%`',
  ]);
  expect(await codeOf(fay.query('SHOW GRANTS FOR root'))).toBe(1227);
  await asRoot('REVOKE ALL, GRANT OPTION FROM fay');
  expect(await column(fay, 'SHOW GRANTS')).toEqual(['GRANT USAGE ON *.* TO `fay`@`%`']);
  await asRoot(...shown.map(String));
  expect(await column(root, 'SHOW GRANTS FOR fay')).toEqual(shown);
});

test.each([
  ['CREATE USER fresh, bob', 1396],
  ['DROP USER bob, fresh', 1396],
  ['ALTER USER fresh ACCOUNT LOCK', 1396],
  ['RENAME USER ann TO bob', 1396],
  ['CREATE USER IF NOT EXISTS bob', 0],
  ['DROP USER IF EXISTS fresh', 0],
  ['ALTER USER bob PASSWORD EXPIRE NEVER', 0],
  ['GRANT SELECT ON *.* TO fresh', 1410],
  ['GRANT SELECT ON missing TO bob', 1146],
  ['GRANT FILE ON shop.* TO bob', 1221],
  ['GRANT LOCK TABLES ON a TO bob', 1144],
  ['REVOKE SELECT ON other.* FROM bob', 1141],
  ['REVOKE SELECT ON b FROM bob', 1147],
  ['REVOKE IF EXISTS SELECT ON b FROM bob, fresh IGNORE UNKNOWN USER', 0],
  ['SHOW GRANTS FOR fresh', 1141],
  [`CREATE USER ${'x'.repeat(33)}`, 1470],
  [`CREATE USER fresh IDENTIFIED BY '${'x'.repeat(257)}'`, 1819],
  ['CREATE USER fresh IDENTIFIED WITH auth_socket', 1524],
  ["CREATE USER fresh IDENTIFIED WITH mysql_native_password AS 'x'", 1827],
  ["CREATE USER fresh@'db.example.com'", 1235],
  ["CREATE USER fresh@'10.0.0.0/255.0.255.0'", 1235],
  ["CREATE USER ''", 1235],
  ['CREATE USER fresh REQUIRE X509', 1235],
  ['CREATE USER fresh PASSWORD EXPIRE', 1235],
  ['GRANT SELECT (x) ON a TO bob', 1235],
  ['GRANT SELECT ON `sh%`.* TO bob', 1235],
  ['GRANT analyst TO bob', 1235],
])('%s gives %d', async (sql, code) => {
  expect(await codeOf(root.query(sql))).toBe(code);
  expect([await loginCode('fresh'), await loginCode('bob')]).toEqual([1045, 0]);
});

test('grants made at once are all kept', async () => {
  const privileges = ['SELECT', 'INSERT', 'UPDATE', 'DELETE'];
  const busy = await newUser('busy');
  const sessions = await Promise.all(privileges.map(() => connect('root')));
  await Promise.all(sessions.map((session, index) => session.query(`GRANT ${privileges[index]} ON *.* TO busy`)));
  expect(await column(busy, 'SHOW GRANTS')).toEqual([`GRANT ${privileges.join(', ')} ON *.* TO \`busy\`@\`%\``]);
});

test("CREATE USER gives no hold on an administrator's account", async () => {
  const clerk = await newUser('clerk', 'CREATE USER ON *.*');
  const statements = [
    "SET PASSWORD FOR root = 'x'",
    'DROP USER root',
    'RENAME USER root TO r',
    'CREATE USER root@localhost',
  ];
  for (const sql of [...statements, 'REVOKE ALL, GRANT OPTION FROM root'])
    expect(await codeOf(clerk.query(sql))).toBe(1227);
});

test('the accounts of tutorials work: root@localhost is root, and x@localhost logs in from here', async () => {
  await asRoot("ALTER USER 'root'@'localhost' IDENTIFIED WITH mysql_native_password BY 'first'");
  expect(await rowsOf(root, 'SHOW WARNINGS')).toEqual([['Note', 1396, expect.stringContaining('any host')]]);
  expect([await loginCode('root'), await loginCode('root', 'first')]).toEqual([1045, 0]);
  await asRoot(
    "GRANT ALL PRIVILEGES ON *.* TO 'root'@'localhost' WITH GRANT OPTION",
    "SET PASSWORD FOR 'root'@'localhost' = ''",
    "DROP USER IF EXISTS 'root'@'localhost'",
    "CREATE USER 'near'@'localhost' IDENTIFIED BY 'second'",
    "GRANT ALL PRIVILEGES ON shop.* TO 'near'@'localhost'",
    'FLUSH PRIVILEGES',
  );
  expect(await column(root, "SHOW GRANTS FOR 'root'@'localhost'")).toEqual(await column(root, 'SHOW GRANTS'));
  const near = await connect('near', { password: 'second', database: 'shop' });
  expect(await rowsOf(near, 'SELECT CURRENT_USER(), y FROM b')).toEqual([['near@localhost', 1]]);
  expect(await codeOf(near.query("ALTER USER root@localhost IDENTIFIED BY 'mine'"))).toBe(1227);
  expect(await codeOf(root.query('GRANT SELECT ON *.* TO bob@localhost'))).toBe(1410);
});

test("a view has its definer's present rights", async () => {
  const author = await newUser('author', 'SELECT ON shop.b', 'CREATE VIEW ON other.*');
  await author.query('CREATE VIEW other.mine AS SELECT CURRENT_USER() AS who, y FROM shop.b');
  const reader = await newUser('reader', 'SELECT ON other.*');
  expect(await rowsOf(reader, 'SELECT * FROM other.mine')).toEqual([['author@%', 1]]);
  expect(await codeOf(reader.query('SELECT * FROM other.mine, shop.b'))).toBe(1142);
  await asRoot('REVOKE SELECT ON b FROM author');
  expect(await codeOf(root.query('SELECT * FROM other.mine'))).toBe(1356);
  await asRoot('DROP USER author', 'CREATE DEFINER = root@localhost VIEW other.dumped AS SELECT y FROM b');
  expect(await codeOf(reader.query('SELECT * FROM other.mine'))).toBe(1449);
  expect(await column(reader, 'SELECT * FROM other.dumped')).toEqual([1]);
});

test('a temporary table needs no grants, and gives none on the table that it hides', async () => {
  const tim = await newUser('tim', 'CREATE TEMPORARY TABLES ON shop.*');
  await tim.query('USE shop');
  for (const sql of ['CREATE TEMPORARY TABLE b (id INT)', 'INSERT INTO b VALUES (5)', 'UPDATE b SET id = id + 1'])
    await tim.query(sql);
  expect(await column(tim, 'SELECT * FROM b')).toEqual([6]);
  for (const sql of ['RENAME TABLE b TO t, b TO u', 'CREATE OR REPLACE TABLE b (id INT)', 'DROP VIEW b']) {
    expect(await codeOf(tim.query(sql))).toBe(1142);
  }
  await tim.query('DROP TABLE b');
  expect(await codeOf(tim.query('DROP TABLE b'))).toBe(1142);
});

test('listings, hints and errors leave out what the user may not see', async () => {
  await asRoot(
    'CREATE DATABASE firm',
    'CREATE TABLE firm.people (team INT, name TEXT, id INT PRIMARY KEY, UNIQUE (team, name(9)))',
    "INSERT INTO firm.people VALUES (1, 'Grace', 1), (2, 'Grace', 2)",
    'CREATE TABLE firm.salaries (id INT, FOREIGN KEY (id) REFERENCES people (id) ON DELETE CASCADE)',
    'INSERT INTO firm.salaries VALUES (1)',
  );
  const temp = await newUser('temp', 'UPDATE, DELETE, ALTER ON firm.people', 'SELECT, CREATE ON firm.salarie');
  expect(await column(temp, 'SHOW DATABASES')).toEqual(['firm', 'information_schema', 'performance_schema']);
  expect(await column(temp, 'SHOW TABLES FROM firm')).toEqual(['people']);
  expect(await column(temp, 'SELECT user FROM system.users')).toEqual(['temp']);
  expect(await column(root, 'SELECT user FROM system.users')).toEqual(expect.arrayContaining(['root', 'temp']));
  expect((await rowsOf(temp, 'SHOW FULL COLUMNS FROM firm.people'))[0]).toContain('update');
  expect(await codeOf(temp.query('SELECT * FROM firm.missing'))).toBe(1142);
  const failures = {
    'SELECT * FROM firm.salarie': 1146,
    'UPDATE firm.people SET team = 1': 1062,
    'ALTER TABLE firm.people ADD UNIQUE (name(9))': 1062,
    'ALTER TABLE firm.people DROP INDEX team, MODIFY name INT': 1366,
    'DELETE FROM firm.people': 1235,
  };
  for (const [sql, code] of Object.entries(failures)) {
    expect(await codeOf(temp.query(sql))).toBe(code);
    expect(await messageOf(temp.query(sql))).not.toMatch(/Grace|salaries/);
    expect(await messageOf(root.query(sql))).toMatch(/Grace|salaries/);
  }
});

test("the server's files need FILE, and a load's label and rejects need their own privileges", async () => {
  await writeFile(join(server.importDir, 'rows.csv'), 'id,x\n8,8\n');
  await asRoot("CREATE VIEW filed AS SELECT * FROM 'rows.csv'");
  const lou = await newUser('lou', 'INSERT ON a', 'SELECT ON filed');
  const infileStreamFactory = () => Readable.from([Buffer.from('id,x\n9,9\nbad,9\n')]);
  const load = (options: string) =>
    codeOf(
      lou.query({ sql: `LOAD DATA LOCAL INFILE 'x.csv' INTO TABLE shop.a WITH (${options})`, infileStreamFactory }),
    );
  expect(await load("label = 'first'")).toBe(1044);
  expect(await load('max_errors = 1')).toBe(1142);
  expect(await load("max_errors = 1, rejects = 'b'")).toBe(1142);
  await asRoot('GRANT CREATE, INSERT ON a_rejects TO lou');
  expect(await load('max_errors = 1')).toBe(0);
  expect(await rowsOf(lou, 'SELECT * FROM shop.filed')).toEqual([[8, 8]]);

  const statements = [
    "SELECT * FROM 'rows.csv'",
    "DESCRIBE 'rows.csv'",
    "SELECT 1 INTO OUTFILE 'one.csv'",
    "LOAD DATA INFILE 'rows.csv' INTO TABLE shop.a",
  ];
  for (const sql of [...statements, "SELECT * FROM 's3://bucket/rows.csv'"])
    expect(await codeOf(lou.query(sql))).toBe(1227);
  await asRoot('GRANT FILE ON *.* TO lou');
  for (const sql of statements) await lou.query(sql);
});

test('no password reaches an error, the recent queries or the log', async () => {
  const statements = [
    "CREATE USER sly IDENTIFIED BY 'hunter2'",
    "CREATE USER sly IDENTIFED BY 'hunter2'",
    "CREATE USR sly IDENTIFIED BY 'hunter2'",
    "ALTER /* a note */ USER sly IDENTIFIED BY 'hunter2",
    'ALTER USER sly IDENTIFIED BY hunter2',
    "ALTER USER sly IDENTIFIED WITH 'hunter2'",
    "SET PASSWORD FOR sly 'hunter2'",
    "SET PASSWORD FOR sly = PASSWORD('hunter2')",
    "GRANT ALL ON *.* TO sly IDENTIFIED BY 'hunter2'",
    "SELECT 1; CREATE USER sly IDENTIFIED BY 'hunter2'",
    "PREPARE s FROM 'ALTER USER sly IDENTIFIED BY ''hunter2'' nonsense'",
    "EXECUTE IMMEDIATE 'ALTER\\nUSER sly IDENTIFIED BY ?' USING 'hunter2'",
    "EXECUTE s USING 'hunter2'",
    "SET @p = 'hunter2'",
    "SET @a = 1, @`p`:=CONCAT('hunter2')",
    "SELECT 'hunter2' INTO @p",
    `SET @q = CONCAT('ALTER USER sly IDENTIFIED BY "', @p, '"')`,
    'PREPARE s FROM @q',
    'EXECUTE s',
  ];
  for (const sql of statements) expect(await messageOf(root.query(sql))).not.toContain('hunter2');
  expect(await codeOf(root.query("SET @p = 'hunter2"))).toBe(1064);
  const recent = JSON.stringify(await rowsOf(root, 'SELECT * FROM system.queries'));
  expect(recent).toContain('CREATE USER sly <secret>');
  expect(recent + server.process.output).not.toContain('hunter2');
  expect(await loginCode('sly', 'hunter2')).toBe(0);
});
