// Writes the weights of the Unicode Collation Algorithm in the form that the collations read.
// Usage: node scripts/collation-tables.ts PATH_OF_ALLKEYS_TXT
// Versions 4.0.0 and 5.2.0 are what a temporary MariaDB's WEIGHT_STRING gives. The newer one is Unicode's allkeys.txt.
import { readFile, writeFile } from 'node:fs/promises';
import { brotliCompressSync } from 'node:zlib';
import type { Connection, RowDataPacket } from 'mysql2/promise';
import { olderImplicitWeights } from '../packages/functions/src/collation/weights.ts';
import { startMariadb } from '../test/support/mariadb-server.ts';

type Table = Map<number, number[]>;

const FOLDER = new URL('../packages/functions/src/collation/tables/', import.meta.url);
const HANGUL_SYLLABLES = { first: 0xac00, last: 0xd7a3 };

async function writeTable(name: string, table: Table): Promise<void> {
  const words: number[] = [];
  let previous = 0;
  for (const [codePoint, weights] of [...table].sort(([left], [right]) => left - right)) {
    words.push((codePoint - previous) & 0xffff, (codePoint - previous) >> 16, weights.length, ...weights);
    previous = codePoint;
  }
  await writeFile(new URL(`${name}.br`, FOLDER), brotliCompressSync(Uint16Array.from(words)));
}

async function weightsInMariadb(connection: Connection, collation: string, lastCodePoint: number): Promise<Table> {
  const [rows] = await connection.query<RowDataPacket[]>(
    `SELECT seq, HEX(WEIGHT_STRING(CONVERT(CHAR(seq USING utf32) USING utf8mb4) COLLATE ${collation})) AS weights
     FROM mysql.seq_0_to_${lastCodePoint} WHERE seq NOT BETWEEN 0xD800 AND 0xDFFF`,
  );
  const table: Table = new Map();
  for (const row of rows) {
    const weights = (String(row.weights).match(/.{4}/g) ?? []).map((digits) => Number.parseInt(digits, 16));
    if (weights.join() !== olderImplicitWeights(row.seq).join()) table.set(row.seq, weights);
  }
  return table;
}

/** Sequences of characters are left out, since MySQL weighs each character by itself. */
function weightsInAllKeys(allKeys: string, level: number): Table {
  const table: Table = new Map();
  for (const [, codePoint, elements] of allKeys.matchAll(/^([0-9A-F]+) +; (\S+)/gm)) {
    const weights = [...elements.matchAll(/\[.(\w+)\.(\w+)\.(\w+)\]/g)].map((parts) =>
      Number.parseInt(parts[level], 16),
    );
    table.set(
      Number.parseInt(codePoint, 16),
      weights.filter((weight) => weight !== 0),
    );
  }
  for (let syllable = HANGUL_SYLLABLES.first; syllable <= HANGUL_SYLLABLES.last; syllable++) {
    const letters = [...String.fromCodePoint(syllable).normalize('NFD')];
    table.set(
      syllable,
      letters.flatMap((letter) => table.get(letter.charCodeAt(0)) ?? []),
    );
  }
  return table;
}

const allKeys = await readFile(process.argv[2], 'utf8');
const version = /^@version (\S+)/m.exec(allKeys)?.[1];
for (const [index, level] of ['letters', 'accents', 'cases'].entries())
  await writeTable(`uca-${version}-${level}`, weightsInAllKeys(allKeys, index + 1));

const server = await startMariadb();
try {
  const connection = await server.connect({});
  await writeTable('uca-4.0.0', await weightsInMariadb(connection, 'utf8mb4_unicode_ci', 0xffff));
  await writeTable('uca-5.2.0', await weightsInMariadb(connection, 'utf8mb4_unicode_520_ci', 0xeffff));
  await connection.end();
} finally {
  await server.close();
}
