import { globSync, readFileSync } from 'node:fs';
import { QuernError } from '@quern/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damaged, PROPERTY_SCALE, runs } from '../../../test/support/bad-input.ts';
import { parse, textToShow } from '../src/index.ts';

const timeout = 30_000 * PROPERTY_SCALE;

/** Every line of the SQL scripts that starts a statement, so a new form of syntax is tried without being listed. */
const STATEMENTS = globSync(`${import.meta.dirname}/../../../test/sql/**/*.*`)
  .sort()
  .flatMap((path) => readFileSync(path, 'utf8').match(/^[A-Z]{3,} .{1,300}$/gm) ?? []);

const statement = fc.noBias(fc.nat(STATEMENTS.length - 1)).map((index) => STATEMENTS[index]);
const place = fc.noBias(fc.nat());

function expectNoInternalError(sql: Buffer): void {
  textToShow(sql, 1000);
  try {
    parse(sql);
  } catch (error) {
    if (!(error instanceof QuernError) || error.kind === 'internal') throw error;
  }
}

test('any bytes parse or get a coded error', { timeout }, () => {
  const spliced = fc
    .tuple(statement, place, statement, place)
    .map(([first, end, second, start]) =>
      Buffer.from(first.slice(0, end % first.length) + second.slice(start % second.length)),
    );
  const bytes = fc.oneof(
    spliced,
    statement.chain((sql) => damaged(Buffer.from(sql))),
    fc.uint8Array().map(Buffer.from),
  );
  fc.assert(
    fc.property(bytes, (sql) => expectNoInternalError(Buffer.from(sql))),
    runs(2000),
  );
});

test('a part that is repeated costs no more than its length, and overflows no stack', { timeout }, () => {
  const property = fc.property(statement, place, fc.integer({ min: 1, max: 6 }), (sql, at, count) => {
    const parts = sql.split(/\b/);
    const start = at % parts.length;
    const part = parts.slice(start, start + count).join('');
    const long = parts.toSpliced(start, 0, part.repeat(200_000 / part.length)).join('');
    const before = process.threadCpuUsage();
    expectNoInternalError(Buffer.from(long));
    // Microseconds of this thread, whatever else runs. Linear work takes a hundredth of this, and quadratic far more.
    expect(process.threadCpuUsage(before).user).toBeLessThan(1_000_000);
  });
  fc.assert(property, { ...runs(30), endOnFailure: true });
});
