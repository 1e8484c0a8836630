import { type I32, type I64, i64 } from '@quern/wasm';
import type { Text } from '../sql-value.ts';
import { joinDigits } from '../text/to-number.ts';

const EVERY_BYTE = 0x0101010101010101n;
const ZEROS = 0x30n * EVERY_BYTE;

/**
 * Reads one to eight digits, as most of a file's numbers are, with no branch for their length to mislead. The shift
 * drops the bytes after the text, and puts zeros before it.
 */
export function scanShortInteger({ address, length }: Text): { readonly value: I64; readonly isRead: I32 } {
  const digits = address
    .loadI64()
    .xor(ZEROS)
    .shl(i64(64).sub(length.shl(3).toI64()));
  const aboveNine = digits
    .add((0x7fn - 9n) * EVERY_BYTE)
    .or(digits)
    .and(0x80n * EVERY_BYTE);
  return { value: joinDigits(digits), isRead: length.sub(1).ltUnsigned(8).and(aboveNine.isZero()) };
}
