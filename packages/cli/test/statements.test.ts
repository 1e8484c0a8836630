import { expect, test } from 'vitest';
import { statementsOf } from '../src/sql/statements.ts';

const SCRIPT = `\ufeffSELECT ';', "\\";", \`;\` -- ;
  # ;
  /* ;
  */ FROM t;;
-- nothing;
SELECT 'é
;\\G'\\G SELECT 1--1\\g
/*!40101 SET
  a = 1 */;
/* nothing */;
SELECT 'open;
`;

test.each([1, 7, 1000])('a script that arrives %i bytes at a time is cut at the same places', async (size) => {
  const bytes = Buffer.from(SCRIPT);
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
    bytes.subarray(index * size, (index + 1) * size),
  );
  const statements = await Array.fromAsync(statementsOf(chunks));
  expect(statements.map(({ text, line, isVertical }) => [String(text), line, isVertical])).toEqual([
    [`SELECT ';', "\\";", \`;\` -- ;\n  # ;\n  /* ;\n  */ FROM t`, 1, false],
    ["-- nothing;\nSELECT 'é\n;\\G'", 6, true],
    ['SELECT 1--1', 7, false],
    ['/*!40101 SET\n  a = 1 */', 8, false],
    ["SELECT 'open;", 11, false],
  ]);
});
