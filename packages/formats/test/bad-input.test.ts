import { writeFileSync } from 'node:fs';
import { type ExpectedField, type FileOptions, QuernError } from '@quern/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damaged, PROPERTY_SCALE, runs } from '../../../test/support/bad-input.ts';
import { describePath, newPath, rowsOf } from './files.ts';

const SAMPLES = [
  'id,name,price\r\n1,"a ""b""\nc",1.5\r\n2,,\\N\r\n',
  '\ufeffsep=;\nReport\n\na;b\n"1";2,5\nTotal;2,5\n',
  'a\tb\n1\t\\\t\n\\N\tx\\\ny\n',
].map((text) => Buffer.from(text));
const PARTS = [
  ...',;|\t\n\r"\'\\ \0#a1',
  '""',
  '\r\n',
  '\\N',
  'NULL',
  '\xff',
  '\xef\xbb\xbf',
  '\xff\xfe',
  'x'.repeat(63),
];

const contents = fc.oneof(
  ...SAMPLES.map(damaged),
  fc.uint8Array({ size: 'medium' }),
  fc.array(fc.constantFrom(...PARTS), { size: 'medium' }).map((parts) => Buffer.from(parts.join(''), 'latin1')),
);

const separator = fc.constantFrom(',', '\t', '||', '\n', '\r\n', '"', 'a');
const mark = fc.constantFrom('', '"', '\\', ',');
const clauses = fc.record(
  { fieldTerminator: separator, lineTerminator: separator, enclosure: mark, escape: mark, linePrefix: mark },
  { requiredKeys: [] },
);
const options: fc.Arbitrary<FileOptions> = fc.oneof(
  fc.record(
    { format: fc.constantFrom('csv', 'tsv'), header: fc.boolean(), footer: fc.boolean(), skipLines: fc.nat(3) },
    { requiredKeys: ['format'] },
  ),
  fc.record({ clauses, skipLines: fc.nat(2) }),
);
const expected = fc.constantFrom(undefined, [{ name: 'a' }, { name: 'b' }]);

const timeout = 30_000 * PROPERTY_SCALE;
const path = newPath();

async function expectRowsOrCodedError(bytes: Uint8Array, given: FileOptions, fields?: readonly ExpectedField[]) {
  writeFileSync(path, bytes);
  try {
    const file = await describePath(path, given, fields);
    const rows = await rowsOf(file, [...file.columns.keys()].slice(0, 4));
    expect(rows.length).toBeLessThanOrEqual(bytes.length);
  } catch (error) {
    if (!(error instanceof QuernError) || error.kind === 'internal') throw error;
  }
}

test('any bytes, in any dialect, give rows or a coded error', { timeout }, async () => {
  await fc.assert(fc.asyncProperty(contents, options, expected, expectRowsOrCodedError), runs(200));
});

test('a part that is repeated costs no more than its length', { timeout }, async () => {
  const part = fc.array(fc.constantFrom(...PARTS), { minLength: 1, maxLength: 3 }).map((parts) => parts.join(''));
  const property = fc.asyncProperty(contents, part, options, expected, async (start, repeated, given, fields) => {
    const before = process.threadCpuUsage();
    await expectRowsOrCodedError(Buffer.concat([start, Buffer.alloc(200_000, repeated, 'latin1')]), given, fields);
    // Microseconds of this thread, whatever else runs. Quadratic work would take many times this.
    expect(process.threadCpuUsage(before).user).toBeLessThan(2_000_000);
  });
  await fc.assert(property, { ...runs(10), endOnFailure: true });
});
