// What the property tests of the project's own parsers share.
import fc from 'fast-check';

/** `PROPERTY_SCALE=100 npx vitest run bad-input` runs a hundred times as many cases. */
export const PROPERTY_SCALE = Number(process.env.PROPERTY_SCALE ?? 1);

export const runs = (count: number) => ({ seed: PROPERTY_SCALE, numRuns: count * PROPERTY_SCALE });

/** The bytes, with a few short stretches replaced by others. */
export function damaged(whole: Uint8Array): fc.Arbitrary<Buffer> {
  const place = fc.noBias(fc.nat(whole.length));
  const overwrite = fc
    .tuple(place, fc.uint8Array({ maxLength: 4 }))
    .map(([at, bytes]) => ({ at, bytes, removed: bytes.length }));
  const splice = fc.record({ at: place, bytes: fc.uint8Array({ maxLength: 4 }), removed: fc.nat(8) });
  return fc
    .array(fc.oneof({ arbitrary: overwrite, weight: 3 }, splice), { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits.reduce<Buffer>(
        (before, { at, bytes, removed }) =>
          Buffer.concat([before.subarray(0, at), bytes, before.subarray(at + removed)]),
        Buffer.from(whole),
      ),
    );
}
