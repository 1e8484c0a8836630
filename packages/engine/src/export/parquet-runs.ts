// Parquet's hybrid of run lengths and bit packing, in which it stores dictionary ids and which rows are NULL.
import { type Address, type I64, i32, i64, type Runtime, type Variable, variable, when, whileLoop } from '@quern/wasm';

/** Values are packed eight at a time. */
export const GROUP = 8;
/** As many as a header of one byte can count. */
const MAX_PACKED_GROUPS = 63;
/** A shorter run saves too little to pay for the headers around it. */
const MIN_RUN = 16;

export const maxRunsBytes = (count: number): number => 5 * count + 64;

function writeVarint(end: Variable<I64>, value: I64): void {
  const rest = variable(value);
  const put = (byte: I64): void => {
    end.get().store(1, byte);
    end.update((address) => address.add(1));
  };
  whileLoop(
    () => rest.get().ge(128),
    () => {
      put(rest.get().or(128));
      rest.update((bits) => bits.shrUnsigned(7));
    },
  );
  put(rest.get());
}

function packGroup(target: I64, source: I64, width: 1 | 4, bits: number): void {
  const words = Array.from({ length: Math.ceil(bits / 8) }, () => i64(0));
  for (let index = 0; index < GROUP; index++) {
    const [value, word, shift] = [source.loadI64(width, index * width), (index * bits) >> 6, (index * bits) & 63];
    words[word] = words[word].or(value.shl(shift));
    if (shift + bits > 64) words[word + 1] = value.shrUnsigned(64 - shift);
  }
  for (const [index, word] of words.entries()) target.store(8, word, 8 * index);
}

export interface SmallIntegers {
  /** With room for a group after them. */
  readonly address: Address;
  readonly count: number;
  /** Of each in memory, in bytes. */
  readonly width: 1 | 4;
  /** Of each in the file. At least one. */
  readonly bits: number;
}

/** Gives the end of what it wrote. */
export function writeRuns(runtime: Runtime, target: Address, { address, count, width, bits }: SmallIntegers): Address {
  const kernel = runtime.kernel(
    `parquet runs ${width} ${bits}`,
    ['address', 'address', 'address'],
    (first, last, to) => {
      const [next, end] = [variable(first), variable(to)];
      const [header, groups] = [variable(to), variable(i32(MAX_PACKED_GROUPS))];
      const writeRun = (value: I64, runEnd: I64): void => {
        writeVarint(end, runEnd.sub(next.get()).divUnsigned(width).shl(1));
        end.get().store(4, value);
        end.update((at) => at.add(Math.ceil(bits / 8)));
        next.set(runEnd);
        groups.set(i32(MAX_PACKED_GROUPS));
      };
      const writeGroup = (): void => {
        when(groups.get().eq(MAX_PACKED_GROUPS), () => {
          header.set(end.get());
          end.update((at) => at.add(1));
          groups.set(i32(0));
        });
        groups.update((packed) => packed.add(1));
        header.get().store(1, groups.get().shl(1).or(1));
        packGroup(end.get(), next.get(), width, bits);
        end.update((at) => at.add(bits));
        next.update((at) => at.add(GROUP * width));
      };
      whileLoop(
        () => next.get().lt(last),
        () => {
          const [value, runEnd] = [next.get().loadI64(width), variable(next.get().add(width))];
          whileLoop(
            () => runEnd.get().lt(last).and(runEnd.get().loadI64(width).eq(value)),
            () => runEnd.update((at) => at.add(width)),
          );
          const isLong = runEnd
            .get()
            .sub(next.get())
            .ge(MIN_RUN * width);
          when(isLong, () => writeRun(value, runEnd.get()), writeGroup);
        },
      );
      return end.get();
    },
  );
  runtime.heap.fill(address + count * width, GROUP * width, 0);
  return kernel(address, address + count * width, target);
}
