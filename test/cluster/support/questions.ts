// Queries whose answers are worked out here, from the formulas that fill their tables.
import type { Choices } from '../../random/choices.ts';

/** Large enough that compaction leaves each alone, so that several workers share a scan. */
const SEGMENT_ROWS = 70_000;
const SEGMENT_COUNT = 4;
export const FACT_COUNT = SEGMENT_ROWS * SEGMENT_COUNT;
const CUSTOMER_COUNT = 50_021;
const REGION_COUNT = 7;

export interface Question {
  readonly sql: string;
  readonly answer: readonly (readonly unknown[])[];
}

export const SET_UP = [
  'CREATE TABLE facts (id INT, customer INT, amount INT, label TEXT)',
  ...Array.from(
    { length: SEGMENT_COUNT },
    (
      _,
      index,
    ) => `INSERT INTO facts SELECT id, id * 7919 % ${CUSTOMER_COUNT}, id * 31 % 1009, CONCAT('label ', id % 30011)
      FROM (SELECT number + ${index * SEGMENT_ROWS} AS id FROM numbers(${SEGMENT_ROWS})) AS ids`,
  ),
  `CREATE TABLE customers AS SELECT number AS id, number % ${REGION_COUNT} AS region FROM numbers(${CUSTOMER_COUNT})`,
];

const FACTS = Array.from({ length: FACT_COUNT }, (_, id) => ({
  id,
  customer: (id * 7919) % CUSTOMER_COUNT,
  amount: (id * 31) % 1009,
  label: `label ${id % 30011}`,
}));
type Facts = typeof FACTS;

const sum = <T>(items: readonly T[], value: (item: T) => number) =>
  items.reduce((total, item) => total + value(item), 0);
const amountOf = (facts: Facts) => sum(facts, ({ amount }) => amount);

/** Each gets a condition on `facts`, and the rows that meet it. */
const KINDS: ((where: string, facts: Facts) => Question)[] = [
  (where, facts) => {
    const totals = [...Map.groupBy(facts, ({ label }) => label).values()].map(amountOf);
    return {
      sql: `SELECT COUNT(*), SUM(total * total) FROM (SELECT SUM(amount) AS total FROM facts ${where} GROUP BY label) AS t`,
      answer: [[totals.length, sum(totals, (total) => total * total)]],
    };
  },
  (where, facts) => ({
    sql: `SELECT region, COUNT(DISTINCT label), SUM(amount) FROM facts JOIN customers ON customer = customers.id
      ${where} GROUP BY region ORDER BY region`,
    answer: [...Map.groupBy(facts, ({ customer }) => customer % REGION_COUNT)]
      .map(([region, rows]) => [region, new Set(rows.map(({ label }) => label)).size, amountOf(rows)])
      .sort(([left], [right]) => left - right),
  }),
  (where, facts) => ({
    sql: `SELECT COUNT(*), SUM(facts.amount * mirror.amount) FROM facts
      JOIN facts AS mirror ON mirror.id = ${FACT_COUNT - 1} - facts.id ${where}`,
    answer: [[facts.length, sum(facts, ({ id, amount }) => amount * FACTS[FACT_COUNT - 1 - id].amount)]],
  }),
  (where, facts) => ({
    sql: `SELECT id, label FROM facts ${where} AND id % 9 = 0 ORDER BY amount DESC, id`,
    answer: facts
      .filter(({ id }) => id % 9 === 0)
      .sort((left, right) => right.amount - left.amount || left.id - right.id)
      .map(({ id, label }) => [id, label]),
  }),
  (where, facts) => {
    const groups = [...Map.groupBy(facts, ({ customer }) => customer).values()];
    return {
      sql: `SELECT SUM(place * amount)
        FROM (SELECT amount, ROW_NUMBER() OVER (PARTITION BY customer ORDER BY id) AS place FROM facts ${where}) AS t`,
      answer: [
        [
          sum(
            groups.flatMap((rows) => rows.map(({ amount }, index) => amount * (index + 1))),
            Number,
          ),
        ],
      ],
    };
  },
];

export function makeQuestions(choices: Choices): Question[] {
  return [...KINDS, ...KINDS].map((kind) => {
    const least = choices.integer(0, 300);
    return kind(
      `WHERE facts.amount >= ${least}`,
      FACTS.filter(({ amount }) => amount >= least),
    );
  });
}
