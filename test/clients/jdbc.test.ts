import { expect, test } from 'vitest';
import { openShop } from './shop.ts';
import { fixture, HOST } from './workstation.ts';

const DRIVER = '/usr/share/java/mariadb-java-client.jar';
const station = await openShop();
await station.run('javac', ['-d', '.', fixture('programs/JdbcClient.java')]);

/** The program's lines, under their subjects. */
async function observe(scenario: string, option: string): Promise<Record<string, string[]>> {
  const url = `jdbc:mariadb://${HOST}:${station.port}/shop?user=root&${option}`;
  const output = String(await station.run('java', ['-cp', `${DRIVER}:.`, 'JdbcClient', url, scenario]));
  const seen: Record<string, string[]> = {};
  for (const line of output.trimEnd().split('\n')) {
    const [subject, ...values] = line.split('\t');
    seen[subject] = [...(seen[subject] ?? []), values.join('|')];
  }
  return seen;
}

test('metadata calls describe the database', async () => {
  expect(await observe('metadata', 'useServerPrepStmts=true')).toEqual({
    product: ['MySQL|8'],
    catalogs: expect.arrayContaining(['information_schema', 'shop']),
    tables: ['customers|TABLE', 'orders|TABLE', 'totals|VIEW'],
    columns: [
      'id|BIGINT UNSIGNED|20|NO',
      'customer_id|INT UNSIGNED|10|YES',
      'amount|DECIMAL|12|NO',
      'placed|DATETIME|26|YES',
      'state|ENUM|4|NO',
      'receipt|BLOB|65535|YES',
    ],
    remarks: ['|YES', 'as they write it|NO'],
    primaryKey: ['id|1'],
    indexes: ['by_name|name|0', 'PRIMARY|id|0'],
    imported: ['buyer|customer_id|customers'],
    exported: ['buyer|orders|id'],
    crossed: ['buyer'],
    rowIdentifier: ['id'],
    width: ['VARCHAR|40'],
    result: [
      'number|orders|id|java.math.BigInteger|0|0',
      'amount|orders|amount|java.math.BigDecimal|2|0',
      'receipt|orders|receipt|[B|0|1',
    ],
  });
});

test.each(['useServerPrepStmts=false', 'useServerPrepStmts=true', 'rewriteBatchedStatements=true'])(
  'statements, batches and transactions work with %s',
  async (option) => {
    const rest = '[0, -1, 39]|2024-02-29|2024-01-02 03:04:05.123456|23:59:58';
    expect(await observe('statements', option)).toEqual({
      batch: ['3'],
      keys: ['1', '2', '3'],
      deleted: ['3'],
      rows: [
        `-9223372036854775807|-12.345|0.1|true|o'x\\ é😀|${rest}`,
        `-9223372036854775806|-12.345|0.1|true|null|${rest}`,
      ],
      fetched: ['94950'],
      session: ['true|true|shop'],
      limited: ['1'],
      timeout: ['1317'],
    });
  },
);
