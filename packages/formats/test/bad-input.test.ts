import { writeFileSync } from 'node:fs';
import { type FileOptions, QuernError } from '@quern/core';
import fc from 'fast-check';
import { test } from 'vitest';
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

test('any bytes, in any dialect, give rows or a coded error', { timeout: 30_000 * PROPERTY_SCALE }, async () => {
  const path = newPath();
  const property = fc.asyncProperty(contents, options, expected, async (bytes, given, fields) => {
    writeFileSync(path, bytes);
    try {
      return (await rowsOf(await describePath(path, given, fields))).length <= bytes.length;
    } catch (error) {
      if (error instanceof QuernError && error.kind !== 'internal') return true;
      throw error;
    }
  });
  await fc.assert(property, runs(300));
});
