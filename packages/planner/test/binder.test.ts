// What the binder must guarantee that a query's rows would not show, and the errors of name resolution.
import { type Expression, formatValue, literal, NULL_TYPE, type Table, typeName, valueAt } from '@quern/core';
import {
  type BindContext,
  type BoundStatement,
  bindConstant,
  bindInsert,
  bindQuery,
  bindTableSchema,
} from '@quern/planner';
import { parse } from '@quern/sql';
import { expect, test } from 'vitest';

type Plan = BoundStatement['plan'];

const context: BindContext = {
  session: { database: 'd', user: 'root', connectionId: 1, serverVersion: '8', nowMicros: 0n, timeZone: 'UTC' },
  table: () => table,
  view: () => undefined,
  withinView: () => context,
  variable: () => literal(null, NULL_TYPE),
  tableAsOf: () => table,
  get files(): never {
    throw new Error('These tests read no files');
  },
};

function tableOf(sql: string): Table {
  const statement = parse(sql);
  if (statement.kind !== 'createTable') throw new Error('Not a CREATE TABLE');
  return { id: 1, database: 'd', name: 't', segments: [], ...bindTableSchema(statement, context) };
}

const table = tableOf("CREATE TABLE t (a BIGINT NOT NULL, b BIGINT DEFAULT '7', s TEXT, day DATE)");

async function bind(sql: string): Promise<BoundStatement> {
  const statement = parse(sql);
  if (statement.kind === 'insert') return bindInsert(statement, context);
  if (statement.kind === 'select') return bindQuery(statement, context);
  throw new Error('Not a statement with a plan');
}

function show(expression: Expression): string {
  if (expression.kind === 'column') return expression.name;
  if (expression.kind === 'call') return `${expression.name}(${expression.args.map(show).join(', ')})`;
  const { value, type } = expression;
  if (value === null) return 'NULL';
  return value instanceof Uint8Array ? `'${Buffer.from(value)}'` : formatValue(value, type);
}

function contentsOf(plan: Plan): readonly string[] {
  if (plan.kind === 'filter') return plan.conditions.map(show);
  if (plan.kind === 'project') return plan.outputs.map(({ expression }) => show(expression));
  if (plan.kind === 'sort') return plan.keys.map(({ column }) => column.name);
  if (plan.kind === 'scan') return plan.columns.map(({ column }) => column.name);
  if (plan.kind !== 'aggregate') return [];
  return [
    ...plan.keys.map(({ expression }) => show(expression)),
    ...plan.aggregates.map(({ name, args }) => `${name}(${args.map(show)})`),
  ];
}

const outline = (plan: Plan): string =>
  `${'input' in plan ? `${outline(plan.input)} > ` : ''}${plan.kind}[${contentsOf(plan).join(', ')}]`;

test.each([
  [
    "SELECT A FROM t WHERE day >= '2024-01-31' AND b = 2 * 3",
    'scan[a, day, b] > filter[greater_or_equal(day, 2024-01-31), equal(b, 6)]',
  ],
  ['SELECT count(b), COUNT(t.B) FROM t ORDER BY count(b)', 'scan[b] > aggregate[count(b)] > sort[count]'],
  ['SELECT b AS a FROM t ORDER BY a', 'scan[b] > sort[b]'],
  ['SELECT b AS a FROM t ORDER BY a + 1', 'scan[b, a] > project[add(a, 1)] > sort[order]'],
  ['SELECT min(b) AS a FROM t GROUP BY a HAVING a > 1', 'scan[b, a] > aggregate[a, min(b)] > filter[greater(a, 1)]'],
  ['SELECT min(b) AS b FROM t GROUP BY a HAVING b > 1', 'scan[b, a] > aggregate[a, min(b)] > filter[greater(min, 1)]'],
  ['SELECT a + 1 AS c, (a + 1) * 2 FROM t GROUP BY 1', 'scan[a] > aggregate[add(a, 1)] > project[multiply(c, 2)]'],
  ['SELECT b, count(*) FROM t WHERE b = 1', 'scan[b] > filter[equal(b, 1)] > aggregate[count(), any_value(b)]'],
  ['SELECT uuid() AS u, uuid() FROM t ORDER BY u', 'scan[] > project[uuid(), uuid()] > sort[u]'],
  [
    "SELECT 1 FROM t WHERE uuid() BETWEEN 'a' AND 'b'",
    "scan[] > project[uuid()] > filter[greater_or_equal(operand, 'a'), less_or_equal(operand, 'b')] > project[1]",
  ],
  [
    'SELECT IF(a > 0, 9223372036854775807 + 1, 0) FROM t',
    'scan[a] > project[case(greater(a, 0), add(9223372036854775807, 1), 0)]',
  ],
])('%s', async (sql, expected) => {
  expect(outline((await bind(sql)).plan)).toBe(expected);
});

test.each([
  ['-9223372036854775808', 'bigint', '-9223372036854775808'],
  ['9223372036854775808', 'bigint unsigned', '9223372036854775808'],
  ['18446744073709551616', 'decimal(20,0)', '18446744073709551616'],
  ['001.50', 'decimal(3,2)', '1.50'],
  ['-.05', 'decimal(2,2)', '-0.05'],
  [`0.${'9'.repeat(31)}`, 'decimal(31,30)', `1.${'0'.repeat(30)}`],
  [`1${'0'.repeat(65)}`, 'double', '1e65'],
  ['1e2', 'double', '100'],
  ['0x41 | 0', 'bigint unsigned', '65'],
  ["TIMESTAMP '2024-01-31 01:02:03.45'", 'datetime(2)', '2024-01-31 01:02:03.45'],
])('the literal %s', (sql, type, text) => {
  const statement = parse(`SET @a = ${sql}`);
  const value = statement.kind === 'set' ? statement.assignments[0].value : undefined;
  const bound = value && value.kind !== 'default' ? bindConstant(value, context) : undefined;
  expect(bound && [typeName(bound.type), show(bound)]).toEqual([type, text]);
});

test('VALUES keeps each kind of literal apart until it is stored', async () => {
  const { plan } = await bind("INSERT t (a) VALUES (9007199254740993), (1e0), (1.5), (20.5), (1.50), ('2')");
  if (plan.kind !== 'values') throw new Error('Not a VALUES plan');
  const cellsOf = (row: number): string[] =>
    plan.columns.map(({ type }, index) => show(literal(valueAt(plan.chunk.columns[index], row, type), type)));
  const cells = [0, 1, 2, 3, 4, 5].flatMap(cellsOf).filter((cell) => cell !== 'NULL');
  expect(cells).toEqual(['9007199254740993', '1', '1.5', '20.5', '1.50', "'2'"]);
});

test.each([
  ['SELECT t.a FROM t x', 1054],
  ['SELECT a AS c FROM t WHERE c', 1054],
  ['SELECT a FROM t HAVING b', 1054],
  ['SELECT a FROM t GROUP BY a HAVING b', 1054],
  ['SELECT a FROM t ORDER BY 2', 1054],
  ['SELECT a c, b c FROM t ORDER BY c', 1052],
  ['SELECT x.* FROM t', 1051],
  ['SELECT *', 1096],
  ['SELECT b FROM t GROUP BY a', 1055],
  ['SELECT a FROM t GROUP BY a + 1', 1055],
  ['SELECT a, count(*) FROM t', 1140],
  ['SELECT count(*) c FROM t GROUP BY c', 1056],
  ['SELECT a FROM t WHERE count(*)', 1111],
  ['SELECT sum(count(*)) FROM t', 1111],
  ['SELECT count(*) c FROM t HAVING sum(c)', 1111],
  ['SELECT DISTINCT a FROM t ORDER BY b', 3065],
  ['SELECT * FROM (SELECT a, A FROM t) x', 1060],
  ['SELECT count(a, b) FROM t', 1582],
  ['SELECT * FROM (SELECT 1, 2) x (a)', 1353],
  ['SELECT * FROM t RIGHT JOIN LATERAL (SELECT t.a) x ON 1', 1054],
  ['SELECT * FROM t LEFT JOIN t u', 1064],
  ['SELECT (SELECT 1 INTO @a)', 1064],
  ['SELECT (a, b) > ANY (SELECT 1, 2) FROM t', 1241],
  ['SELECT 1 FROM t FULL JOIN t u ON (SELECT t.a = u.a)', 1235],
  ['SELECT rank() FROM t', 1064],
  ['SELECT abs(a) OVER () FROM t', 1064],
  ['SELECT sum(DISTINCT a) OVER () FROM t', 1235],
  ['SELECT rank() OVER (ORDER BY b) FROM t GROUP BY a', 1055],
  ['SELECT rank() OVER () r FROM t GROUP BY r', 1056],
  ['SELECT a FROM t WHERE rank() OVER ()', 3593],
  ['SELECT sum(rank() OVER ()) FROM t', 3593],
  ['SELECT sum(rank() OVER ()) OVER () FROM t', 3593],
  ['SELECT rank() OVER () r FROM t HAVING r', 3593],
  ['SELECT rank() OVER w FROM t', 3579],
  ['SELECT a FROM t WINDOW v AS (w), w AS (v)', 3580],
  ['SELECT a FROM t WINDOW v AS (), w AS (v PARTITION BY a)', 3581],
  ['SELECT a FROM t WINDOW v AS (ROWS 1 PRECEDING), w AS (v)', 3582],
  ['SELECT a FROM t WINDOW v AS (ORDER BY a), w AS (v ORDER BY b)', 3583],
  ['SELECT a FROM t WINDOW w AS (), W AS ()', 3591],
  ['SELECT sum(a) OVER (ROWS UNBOUNDED FOLLOWING) FROM t', 3584],
  ['SELECT sum(a) OVER (ROWS BETWEEN 1 PRECEDING AND UNBOUNDED PRECEDING) FROM t', 3585],
  ['SELECT sum(a) OVER (ROWS 1 FOLLOWING) FROM t', 3586],
  ['SELECT sum(a) OVER (ROWS 1.5 PRECEDING) FROM t', 3586],
  ['SELECT sum(a) OVER (ORDER BY a, b RANGE 1 PRECEDING) FROM t', 3587],
  ['WITH RECURSIVE r AS (SELECT * FROM r) TABLE r', 3573],
  ['WITH RECURSIVE r AS (TABLE r UNION SELECT 1) TABLE r', 3574],
  ['WITH RECURSIVE r AS (SELECT 1 n UNION SELECT max(n) FROM r) TABLE r', 3575],
  ['WITH RECURSIVE r AS (SELECT 1 n UNION SELECT n FROM t LEFT JOIN r ON a = n) TABLE r', 3576],
  ['WITH RECURSIVE r AS (SELECT 1 n UNION SELECT r.n FROM r, r s) TABLE r', 3577],
  ['WITH RECURSIVE r AS (SELECT 1 n UNION SELECT (TABLE r)) TABLE r', 3577],
  ['SELECT not_null(a) FROM t', 1305],
  ['SELECT * FROM numbers(-1)', 1210],
  ["SELECT DATE '2023-02-29'", 1292],
  ['INSERT t (a) VALUES (1), (1, 2)', 1136],
  ['INSERT t (a, A) VALUES (1, 2)', 1110],
  ['INSERT t (b) VALUES (1)', 1364],
])('refuses %s', async (sql, code) => {
  await expect(bind(sql)).rejects.toMatchObject({ code });
});

test.each([
  ['(a INT, A INT)', 1060],
  ['(a TINYINT DEFAULT 128)', 1067],
  ['(a INT NOT NULL DEFAULT NULL)', 1067],
  ['(a DATETIME(3) DEFAULT CURRENT_TIMESTAMP)', 1067],
  ['(a INT) ORDER BY (b)', 1072],
])('refuses the table %s', (definition, code) => {
  expect(() => tableOf(`CREATE TABLE t ${definition}`)).toThrow(expect.objectContaining({ code }));
});

test('refuses expressions that are too deep, or that grow exponentially', async () => {
  const doubling = `${'CASE '.repeat(60)}a${' WHEN 1 THEN 2 WHEN 2 THEN 3 END'.repeat(60)}`;
  for (const expression of [`a${' + a'.repeat(100_000)}`, doubling]) {
    await expect(bind(`SELECT ${expression} FROM t`)).rejects.toMatchObject({ kind: 'nestingTooDeep' });
  }
});

const repeated = (count: number, separator: string, part: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => part(index)).join(separator);

/** Each WITH query reads the one before it twice. */
const doubled = (first: string): string =>
  `WITH c0 AS (${first}), ${repeated(40, ', ', (index) => `c${index + 1} AS (TABLE c${index} UNION ALL TABLE c${index})`)} TABLE c40`;

test('a WITH query that does real work is bound once, however often it is named', async () => {
  const { plan } = await bind(doubled('SELECT a FROM t'));
  expect(outline(plan)).toBe(`union[]${' > share[]'.repeat(39)}`);
});

test.each([
  ['joins', `SELECT 1 FROM ${repeated(130, ', ', (index) => `t t${index}`)}`, 1116],
  ['subqueries', `SELECT ${repeated(513, ', ', () => '(SELECT 1)')}`, 1116],
  ['queries', repeated(10_001, ' UNION ', () => 'SELECT 1'), 1116],
  ['expansions of correlated WITH queries', `SELECT (${doubled('SELECT t.a')}) FROM t`, 1116],
  ['levels', `WITH ${repeated(200, ', ', (index) => `t${index + 1} AS (SELECT (TABLE t${index}))`)} TABLE t200`, 1473],
])('refuses too many %s', async (_, sql, code) => {
  await expect(bind(sql)).rejects.toMatchObject({ code });
});
