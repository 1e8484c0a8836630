// The collations that MariaDB shares, on random texts of the characters that they treat in special ways.
import type { Collation } from '@quern/core';
import { collate } from '@quern/functions';
import fc from 'fast-check';
import type { Connection, RowDataPacket } from 'mysql2/promise';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type MariadbServer, startMariadb } from '../../../test/support/mariadb-server.ts';
import { computed, run, text } from './strings.ts';

let mariadb: MariadbServer;
let connection: Connection;

beforeAll(async () => {
  mariadb = await startMariadb();
  connection = await mariadb.connect({});
});

afterAll(async () => {
  connection.destroy();
  await mariadb.close();
});

const textOf = (characters: string) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 4 });
const anyText = fc.oneof(textOf('aA \t'), textOf('aAsS_% \t\x01'), textOf('aÁsßæeŁlйИ中한🍣🍺\u0301\u00a0 %_％'));

test.each<Collation>(['utf8mb4_bin', 'utf8mb4_general_ci', 'utf8mb4_unicode_ci', 'utf8mb4_unicode_520_ci'])(
  '%s orders and matches as it does in MariaDB',
  async (collation) => {
    for (const [left, right] of fc.sample(fc.tuple(anyText, anyText), { numRuns: 1500, seed: 1 })) {
      const [[expected]] = await connection.query<RowDataPacket[]>(
        `SELECT STRCMP(? COLLATE ${collation}, ?) AS sign, ? COLLATE ${collation} LIKE ? AS matches`,
        [left, right, left, right],
      );
      const value = collate(text(left), collation);
      const [sign, matches] = [run('strcmp', value, right), run('like', value, computed(right))].map(Number);
      expect({ left, right, sign, matches }).toEqual({ left, right, ...expected });
    }
  },
);
