// HyperLogLog sketches, which estimate how many distinct values a column has. The first bits of a value's hash choose a
// register, which keeps the highest rank seen: one more than the zeros that lead the rest of the hash.
// A sketch is a byte for each register or, where that is shorter, an index and a rank for each that is not zero.
import type { SegmentStatistics } from './segment.ts';

export const SKETCH_INDEX_BITS = 8;
export const SKETCH_REGISTERS = 2 ** SKETCH_INDEX_BITS;

const BIAS = 0.7213 / (1 + 1.079 / SKETCH_REGISTERS);

export function sketchOf(registers: Uint8Array): Uint8Array {
  const pairs: number[] = [];
  for (let index = 0; index < SKETCH_REGISTERS; index++) if (registers[index] > 0) pairs.push(index, registers[index]);
  return Uint8Array.from(pairs.length < SKETCH_REGISTERS ? pairs : registers);
}

function merge(registers: Uint8Array, sketch: Uint8Array): void {
  const raise = (index: number, rank: number): void => {
    if (rank > registers[index]) registers[index] = rank;
  };
  if (sketch.length === SKETCH_REGISTERS) for (let at = 0; at < sketch.length; at++) raise(at, sketch[at]);
  else for (let at = 0; at < sketch.length; at += 2) raise(sketch[at], sketch[at + 1]);
}

/** The distinct values other than NULL in these parts of a column, with a standard error of 6.5%. */
export function distinctCountOf(statistics: readonly SegmentStatistics[]): number {
  const registers = new Uint8Array(SKETCH_REGISTERS);
  for (const { sketch } of statistics) merge(registers, sketch);
  let [sum, empty] = [0, 0];
  for (const rank of registers) {
    sum += 2 ** -rank;
    if (rank === 0) empty++;
  }
  const estimate = (BIAS * SKETCH_REGISTERS ** 2) / sum;
  // Few values are better counted by the registers that they leave empty.
  const isFew = empty > 0 && estimate <= 2.5 * SKETCH_REGISTERS;
  return Math.round(isFew ? SKETCH_REGISTERS * Math.log(SKETCH_REGISTERS / empty) : estimate);
}

/** Certain, since each register that is set took a value of its own. */
export const leastDistinctCountOf = ({ sketch }: SegmentStatistics): number =>
  sketch.length < SKETCH_REGISTERS ? sketch.length / 2 : sketch.filter((rank) => rank > 0).length;
