// Some rows of one segment, by position.

/** Never empty. `bytes` holds ascending 32-bit positions or a bit for each row, whichever is shorter. */
export interface RowSet {
  readonly count: number;
  readonly form: 'list' | 'bitmap';
  readonly bytes: Uint8Array;
}

const wordCountFor = (lastRow: number): number => (lastRow >>> 5) + 1;

/** Bytes that have crossed the network may lie at any offset. */
function wordsOf({ bytes }: RowSet): Uint32Array {
  const { buffer, byteOffset, length } = bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes);
  return new Uint32Array(buffer, byteOffset, length / 4);
}

/** The rows must ascend, and there must be one at least. */
export function rowSetOf(rows: Uint32Array): RowSet {
  const count = rows.length;
  const bitmapWords = wordCountFor(rows[count - 1]);
  const form = count <= bitmapWords ? 'list' : 'bitmap';
  const words = new Uint32Array(Math.min(count, bitmapWords));
  if (form === 'list') words.set(rows);
  else for (let index = 0; index < count; index++) words[rows[index] >>> 5] |= 1 << rows[index];
  return { count, form, bytes: new Uint8Array(words.buffer) };
}

/** Writes the positions of a bitmap's ones, and gives how many there are. */
export function listOnes(bitmap: Uint32Array, rows: Uint32Array): number {
  let count = 0;
  for (let index = 0; index < bitmap.length; index++) {
    for (let word = bitmap[index] | 0; word !== 0; word &= word - 1) {
      rows[count++] = 32 * index + 31 - Math.clz32(word & -word);
    }
  }
  return count;
}

/** In ascending order. The array must not be changed. */
export function rowsOf(set: RowSet): Uint32Array {
  if (set.form === 'list') return wordsOf(set);
  const rows = new Uint32Array(set.count);
  listOnes(wordsOf(set), rows);
  return rows;
}

/** The index of the first number that is not below `value`. */
export function rankIn(ascending: Uint32Array | Float64Array, value: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (ascending[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Fills `target` with a bit for each row from `firstRow`, which is a multiple of 32. Tells whether any is set. */
export function copyBits(set: RowSet, firstRow: number, target: Uint32Array): boolean {
  const words = wordsOf(set);
  target.fill(0);
  if (set.form === 'bitmap') {
    target.set(words.subarray(firstRow >>> 5, (firstRow >>> 5) + target.length));
    return target.some((word) => word !== 0);
  }
  const [start, end] = [rankIn(words, firstRow), rankIn(words, firstRow + 32 * target.length)];
  for (let index = start; index < end; index++) target[(words[index] - firstRow) >>> 5] |= 1 << words[index];
  return start < end;
}

/** Takes time by the bitmap's words, and not by its rows. */
function withRows(bitmap: RowSet, rows: Uint32Array): RowSet {
  const old = wordsOf(bitmap);
  const words = new Uint32Array(Math.max(old.length, wordCountFor(rows[rows.length - 1])));
  words.set(old);
  let { count } = bitmap;
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index];
    count += ~(words[row >>> 5] >>> row) & 1;
    words[row >>> 5] |= 1 << row;
  }
  const union: RowSet = { count, form: 'bitmap', bytes: new Uint8Array(words.buffer) };
  return count <= words.length ? rowSetOf(rowsOf(union)) : union;
}

/** Its count is less than the sum of theirs where they overlap. */
export function unionOf(left: RowSet | undefined, right: RowSet): RowSet {
  if (!left) return right;
  if (left.form === 'bitmap') return withRows(left, rowsOf(right));
  const [first, second] = [rowsOf(left), rowsOf(right)];
  const rows = new Uint32Array(first.length + second.length);
  let [count, next] = [0, 0];
  for (let index = 0; index < first.length; index++) {
    while (next < second.length && second[next] < first[index]) rows[count++] = second[next++];
    if (second[next] === first[index]) next++;
    rows[count++] = first[index];
  }
  rows.set(second.subarray(next), count);
  return rowSetOf(rows.subarray(0, count + second.length - next));
}
