// Search by a rolling hash. Comparing a long needle at every likely place would take the product of the two lengths.
import { equalBytes, forRange, type I64, i64, loop, returnValue, routine, variable, when } from '@quern/wasm';

/** Up to this length a comparison is a few instructions, so even one at every place keeps a search linear. */
export const MAX_SHORT_NEEDLE_BYTES = 128;

const BASE = 0x5851f42d4c957f2dn;
const pushed = (hash: I64, address: I64): I64 => hash.mul(BASE).add(address.loadI32(1).toI64());

/** The routine gives the offset of the first occurrence in that direction, or -1. */
const rollingSearch = (direction: 1 | -1) =>
  routine(['i64', 'i64', 'i64', 'i32'], ['i64'], (haystack, length, needle, needleLength) => {
    const width = needleLength.toI64();
    const lastOffset = length.sub(width);
    when(lastOffset.lt(0), () => returnValue(i64(-1)));
    const byteAt = (start: I64, size: I64, index: I64): I64 =>
      start.add(direction > 0 ? index : size.sub(1).sub(index));
    const [wanted, hash, power, passed] = [0, 0, 1, 0].map((initial) => variable(i64(initial)));
    forRange(i64(0), width, (index) => {
      wanted.update((sum) => pushed(sum, byteAt(needle, width, index)));
      hash.update((sum) => pushed(sum, byteAt(haystack, length, index)));
      power.update((product) => product.mul(BASE));
    });
    loop(({ exit }) => {
      const index = passed.get();
      when(hash.get().eq(wanted.get()), () => {
        const offset = direction > 0 ? index : lastOffset.sub(index);
        when(equalBytes(haystack.add(offset), needle, needleLength), () => returnValue(offset));
      });
      exit.jumpIf(index.eq(lastOffset));
      const leaving = byteAt(haystack, length, index).loadI32(1).toI64().mul(power.get());
      hash.update((sum) => pushed(sum, byteAt(haystack, length, index.add(width))).sub(leaving));
      passed.set(index.add(1));
    });
    return [i64(-1)];
  });

export const [findFirstLong, findLastLong] = [rollingSearch(1), rollingSearch(-1)];
