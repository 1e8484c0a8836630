import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { CASES, outcomesOf, SETUP } from './accounts/cases.ts';
import { rowsOf } from './support/client.ts';
import { startMariadb } from './support/mariadb-server.ts';
import { startTestServer } from './support/server.ts';

const METHODS = ['mysql_native_password', 'caching_sha2_password'];
/** Quern has no privileges on columns, so it gives the table's code. */
const COLUMN_DENIED = 1143;

test('MariaDB asks for the same privileges, with the same codes', async () => {
  const server = await startMariadb();
  onTestFinished(() => server.close());
  const root = await server.connect({});
  onTestFinished(() => root.destroy());
  // Its anonymous account would be taken for ann's.
  await root.query("DELETE FROM mysql.global_priv WHERE user = ''");
  for (const sql of ['FLUSH PRIVILEGES', ...SETUP]) await root.query(sql);
  for (const example of CASES.filter(({ notOnMariadb }) => !notOnMariadb)) {
    const codes = Object.entries(await outcomesOf(example, root, () => server.connect({ user: 'ann' })));
    const general = codes.map(([grant, code]) => [grant, code === COLUMN_DENIED ? 1142 : code]);
    expect.soft(Object.fromEntries(general), example.sql).toEqual({ ...example.needs, nothing: 0 });
  }
});

test('the mariadb client logs in to an account of either method, whichever it prefers', async () => {
  const server = await startTestServer();
  onTestFinished(() => server.close());
  const root = await server.connect({ rowsAsArray: true });
  const common = ['--no-defaults', '--host=127.0.0.1', `--port=${server.port}`, '--skip-column-names', '--user=ann'];
  const run = (...flags: string[]) =>
    promisify(execFile)('mariadb', [...common, ...flags, '--execute=SELECT CURRENT_USER']);
  for (const method of METHODS) {
    await root.query(`CREATE USER ann IDENTIFIED WITH ${method} BY 'sécret'`);
    const [[definition]] = await rowsOf(root, 'SHOW CREATE USER ann');
    for (const preferred of METHODS.map((name) => `--default-auth=${name}`)) {
      // Made from its hash, the account needs the full exchange once.
      for (const sql of ['DROP USER ann', String(definition)]) await root.query(sql);
      for (let login = 0; login < 2; login++) {
        await expect(run(preferred, '--password=wrong')).rejects.toThrow('ERROR 1045');
        await expect(run(preferred)).rejects.toThrow('ERROR 1045');
        expect((await run(preferred, '--password=sécret')).stdout).toBe('ann@%\n');
      }
    }
    await root.query("SET PASSWORD FOR ann = ''");
    expect((await run()).stdout).toBe('ann@%\n');
    await root.query('DROP USER ann');
  }
});
