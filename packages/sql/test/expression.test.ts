import { typeName } from '@quern/core';
import { type ExpressionNode, parse, type SelectItem } from '@quern/sql';
import { expect, test } from 'vitest';

/** The tree in prefix form, with strings that are not text in hexadecimal. */
function show(node: ExpressionNode): string {
  switch (node.kind) {
    case 'null':
      return 'NULL';
    case 'number':
      return node.text;
    case 'string':
      return node.binary ? `binary:${Buffer.from(node.bytes).toString('hex')}` : `'${Buffer.from(node.bytes)}'`;
    case 'bits':
      return `bits:${Buffer.from(node.bytes).toString('hex')}`;
    case 'temporal':
      return `${node.type}:${node.text}`;
    case 'column':
      return [node.database, node.table, node.name].filter(Boolean).join('/');
    case 'variable':
      return `${node.scope}:${node.name}`;
    case 'cast':
      return `${typeName(node.type)}(${show(node.value)})`;
    case 'case': {
      const branches = node.branches.map(({ when, result }) => `${show(when)}: ${show(result)}`);
      return `case ${node.subject ? show(node.subject) : ''}(${branches.join(', ')}, ${show(node.otherwise)})`;
    }
    case 'collate':
      return `${node.collation}(${show(node.value)})`;
    case 'row':
      return `row(${node.args.map(show).join(', ')})`;
    case 'subquery':
    case 'exists':
      return `${node.kind}(${node.select.body.kind})`;
    case 'quantified':
      return `${node.comparison} ${node.quantifier}(${show(node.value)})`;
    default:
      return `${node.name}(${node.kind === 'function' && node.distinct ? 'distinct ' : ''}${node.args.map(show).join(', ')})`;
  }
}

function itemsOf(sql: string | Buffer): readonly SelectItem[] {
  const statement = parse(sql);
  return statement.kind === 'select' && statement.body.kind === 'block' ? statement.body.items : [];
}

const treesOf = (sql: string | Buffer): string[] =>
  itemsOf(sql).map((item) => (item.kind === 'star' ? '*' : show(item.expression)));

test.each([
  ['a OR b XOR c AND NOT d = e', 'or(a, xor(b, and(c, not(equal(d, e)))))'],
  ['a AND b && c OR d || e', 'or(and(a, b, c), d, e)'],
  ['a | b & c << d + e * f ^ -g', 'bit_or(a, bit_and(b, shift_left(c, add(d, multiply(e, bit_xor(f, negate(g)))))))'],
  ['a - b - c DIV d MOD e', 'subtract(subtract(a, b), mod(int_divide(c, d), e))'],
  ['!a = b', 'equal(not(a), b)'],
  ['NOT NOT a', 'not(not(a))'],
  ['a = b IS NOT NULL', 'not(is_null(equal(a, b)))'],
  ['a = b IN (1, -2)', 'equal(a, in(b, 1, -2))'],
  ['a NOT BETWEEN 1 AND 2 AND b', 'and(not(between(a, 1, 2)), b)'],
  ['a BETWEEN 0 AND b BETWEEN 1 AND 2', 'between(a, 0, between(b, 1, 2))'],
  ["a LIKE b ESCAPE '!' = 1", "equal(like(a, b, '!'), 1)"],
  ['a NOT RLIKE b', 'not(regexp_like(a, b))'],
  ['a<=>b', 'null_safe_equal(a, b)'],
  ['INTERVAL 1 DAY + a - INTERVAL b + 1 HOUR', "date_sub(date_add(a, 1, 'day'), add(b, 1), 'hour')"],
  ['CASE a WHEN 1 THEN 2 END', 'case a(1: 2, NULL)'],
  ['count() + COUNT(*) + Count(DISTINCT a, b)', 'add(add(count(), count()), count(distinct a, b))'],
  ['extract(minute FROM a)', "extract('minute', a)"],
  ["TRIM(LEADING 'x' FROM a)", "ltrim(a, 'x')"],
  ['SUBSTR(a FROM 1 FOR 2)', 'substring(a, 1, 2)'],
  ['POSITION(a IN b)', 'locate(a, b)'],
  ['TIMESTAMPADD(DAY, 1, a)', "date_add(a, 1, 'day')"],
  ['CAST(a AS UNSIGNED INTEGER)', 'bigint unsigned(a)'],
  ['CONVERT(a, DECIMAL(65, 30))', 'decimal(65,30)(a)'],
  ['IF(a, LEFT(b, 1), CURRENT_DATE)', 'if(a, left(b, 1), current_date())'],
  ['((SELECT 1) + 1) * ((SELECT 1) UNION SELECT 2)', 'multiply(add(subquery(block), 1), subquery(compound))'],
  ['(a, b) NOT IN ((SELECT 1, 2)) OR a > ALL (TABLE t)', 'or(not(equal any(row(a, b))), greater all(a))'],
  [
    'a + INTERVAL (1) * 2 DAY + INTERVAL(a, 1) * 2',
    "add(date_add(a, multiply(1, 2), 'day'), multiply(interval(a, 1), 2))",
  ],
  ["a->>'$.b' COLLATE utf8mb4_bin", "utf8mb4_bin(json_unquote(json_extract(a, '$.b')))"],
  ['a MEMBER OF (b) member', 'member_of(a, b)'],
  ['a SOUNDS LIKE b sounds', 'equal(soundex(a), soundex(b))'],
  ['@@GLOBAL.Time_Zone = @`A b`', 'equal(global:time_zone, user:a b)'],
])('operators and calls: %s', (sql, tree) => {
  expect(treesOf(`SELECT ${sql}`)).toEqual([tree]);
});

test.each([
  [String.raw`'it''s \'\n\q\\\%' "a""b"`, `'it's '\nq\\\\%a"b'`],
  ['`a``b\\`', 'a`b\\'],
  ['d.t.select', 'd/t/select'],
  ['t.1e5', 't/1e5'],
  ['1st', '1st'],
  ['größe', 'größe'],
  ['.5e-3', '.5e-3'],
  ['1--1', 'subtract(1, -1)'],
  ['1 -- 2\n + # 3\n /* 4 */ 5', 'add(1, 5)'],
  ['1 /*! + 2 */ /*!40101 + 3*/ /*!99999 + 4 */ /*M!100200 + 5 */', 'add(add(1, 2), 3)'],
  ["0xABC + X'00ff' + b'100000001'", 'add(add(bits:0abc, bits:00ff), bits:0101)'],
  ["_binary'a' = _utf8mb4 0x62", "equal(binary:61, 'b')"],
  ["N'é'", "'é'"],
  ["DATE '2024-01-31'", 'date:2024-01-31'],
])('tokens: %s', (sql, tree) => {
  expect(treesOf(`SELECT ${sql}`)).toEqual([tree]);
});

test('a string that is not UTF-8 keeps its bytes', () => {
  expect(treesOf(Buffer.from("SELECT '\xff\\0\xfe'", 'latin1'))).toEqual(['binary:ff00fe']);
});

test('a heading is the alias, or what was written', () => {
  const items = itemsOf("SELECT (t.A), 'é' , a  +  'é', null, true, 1 x, 2 AS 'y z', count( * ) /* c */");
  expect(items.map((item) => item.kind === 'expression' && item.name)).toEqual([
    'A',
    'é',
    "a  +  'é'",
    'NULL',
    'true',
    'x',
    'y z',
    'count( * )',
  ]);
});
