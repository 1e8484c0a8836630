// Picks rows of a vector without decoding them, so that narrow numbers stay narrow and codes stay codes.
import { type Address, type Arena, type Runtime, V128, type Vector, type Width } from '@quern/wasm';
import { forEachRow } from '../compiler/vector-access.ts';
import type { LiveRows } from './row-copier.ts';

/** The live rows of a batch of `rowCount` rows. */
interface Target extends LiveRows {
  readonly rowCount: number;
  readonly strings: Arena;
}

const SIGNATURE = ['address', 'address', 'address', 'address', 'address'] as const;

function gatherArray(runtime: Runtime, source: Address, width: number, rows: Address, target: Target): Address {
  const { selection, count, rowCount, strings } = target;
  const gather = runtime.kernel(`pick ${width} ${selection === 0}`, SIGNATURE, (from, picked, live, total, to) =>
    forEachRow(selection ? live : undefined, total, (position) => {
      const [value, copy] = [from.at(picked.at(position, 4).loadI32(), width), to.at(position, width)];
      if (width <= 8) copy.store(width as Width, value.loadI64(width as Width));
      else for (let offset = 0; offset < width; offset += 16) V128.load(value, offset).storeAt(copy, offset);
    }),
  );
  const result = strings.allocate(rowCount * width);
  gather(source, rows, selection, count, result);
  return result;
}

/** Each live position of the target gets the source's row whose 32-bit number is at that position of `rows`. */
export function gatherVector(runtime: Runtime, source: Vector, rows: Address, target: Target): Vector {
  const { physical, width, base, step, span, hashed, lasting, dictionary } = source;
  const data = width === 0 ? source.data : gatherArray(runtime, source.data, width, rows, target);
  const nulls = source.nulls && gatherArray(runtime, source.nulls, 1, rows, target);
  return { physical, data, width, nulls, base, step, span, hashed, lasting, dictionary };
}
