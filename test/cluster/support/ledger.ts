// Writers on tables without keys, where nothing would refuse a write that is made twice.
import type { Connection } from 'mysql2/promise';
import type { Contents, Step, Writer } from '../../kills/writers.ts';
import type { Choices } from '../../random/choices.ts';
import { rowsOf } from '../../support/client.ts';
import { FACT_COUNT, type Question } from './questions.ts';

const ACCOUNT_COUNT = 20_000;
const BRANCH_COUNT = 10;
const KEPT_BATCHES = 12;

export const SET_UP = [
  'CREATE TABLE accounts (branch INT, owner TEXT, balance BIGINT)',
  `INSERT INTO accounts SELECT number % ${BRANCH_COUNT}, MD5(number), 0 FROM numbers(${ACCOUNT_COUNT})`,
  'CREATE TABLE batches (batch INT, id INT, digest TEXT)',
];

/** Holds in every snapshot, whatever is being transferred. */
export const BALANCED: Question = { sql: 'SELECT COUNT(*), SUM(balance) FROM accounts', answer: [[ACCOUNT_COUNT, 0]] };

async function contentsOf(sql: Connection, query: string): Promise<Contents> {
  return new Map((await rowsOf(sql, query)).map(([key, value]) => [String(key), Number(value)]));
}

/** Moves money between the accounts of two branches, in a transaction. */
export function transferWriter(choices: Choices): Writer {
  return {
    next() {
      const amount = choices.integer(1, 1000);
      const moves = [amount, -amount].map((change) => ({ change, branch: choices.integer(0, BRANCH_COUNT - 1) }));
      const updates = moves.map(
        ({ change, branch }) => `UPDATE accounts SET balance = balance + ${change} WHERE branch = ${branch}`,
      );
      return {
        statements: ['BEGIN', ...updates, 'COMMIT'],
        apply(contents) {
          for (const { change, branch } of moves) {
            const total = (contents.get(String(branch)) ?? 0) + (change * ACCOUNT_COUNT) / BRANCH_COUNT;
            if (total === 0) contents.delete(String(branch));
            else contents.set(String(branch), total);
          }
        },
      };
    },
    read: (sql) =>
      contentsOf(sql, 'SELECT branch, SUM(balance) AS total FROM accounts GROUP BY branch HAVING total <> 0'),
  };
}

/** Appends batches of which every worker writes a part, and deletes the oldest. */
export function batchWriter(choices: Choices): Writer {
  let batchCount = 0;
  return {
    next(contents): Step {
      if (contents.size > KEPT_BATCHES) {
        const oldest = Math.min(...contents.keys().map(Number));
        return {
          statements: [`DELETE FROM batches WHERE batch = ${oldest}`],
          apply: (contents) => contents.delete(String(oldest)),
        };
      }
      const [batch, stride] = [++batchCount, choices.pick([10, 20, 28_000])];
      return {
        statements: [`INSERT INTO batches SELECT ${batch}, id, MD5(id) FROM facts WHERE id % ${stride} = 0`],
        apply: (contents) => contents.set(String(batch), FACT_COUNT / stride),
      };
    },
    read: (sql) => contentsOf(sql, 'SELECT batch, SUM(IF(digest = MD5(id), 1, 1e9)) FROM batches GROUP BY batch'),
  };
}
