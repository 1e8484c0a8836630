// Arrow's library believes the lengths of the lists in a message's FlatBuffer, so one wrong byte could have it build
// a billion elements. This follows the same lists first, and fails unless the bytes can hold them.

/** By the id of a member: a list of plain values, a table, or a list of tables. */
type Shape = { readonly [id: number]: 'values' | Shape | (() => Shape) };

const PROPERTIES = 'values';
const FIELD: Shape = { 5: () => FIELD, 6: PROPERTIES };
const SCHEMA: Shape = { 1: () => FIELD, 2: PROPERTIES };
const RECORD_BATCH: Shape = { 1: 'values', 2: 'values', 4: 'values' };
const FOOTER: Shape = { 1: SCHEMA, 2: 'values', 3: 'values' };
/** By MessageHeader. */
const HEADERS: readonly Shape[] = [{}, SCHEMA, { 1: RECORD_BATCH }, RECORD_BATCH];
const MESSAGE = { headerType: 1, header: 2, properties: 4 };
const OFFSET_BYTES = 4;

/** Where a member is in the buffer, if the table has it. */
function memberAt(bytes: Buffer, table: number, id: number): number | undefined {
  const directory = table - bytes.readInt32LE(table);
  const slot = 4 + 2 * id;
  const offset = slot < bytes.readInt16LE(directory) ? bytes.readInt16LE(directory + slot) : 0;
  return offset === 0 ? undefined : table + offset;
}

function check(bytes: Buffer, shapeOf: (root: number) => Shape): void {
  const follow = (at: number): number => at + bytes.readInt32LE(at);
  let elementsLeft = bytes.length / OFFSET_BYTES;
  const visit = (table: number, shape: Shape): void => {
    for (const [id, member] of Object.entries(shape)) {
      const at = memberAt(bytes, table, Number(id));
      if (at === undefined) continue;
      const target = follow(at);
      if (typeof member === 'object') {
        visit(target, member);
        continue;
      }
      const length = bytes.readUInt32LE(target);
      elementsLeft -= length;
      if (elementsLeft < 0) throw new RangeError();
      if (member === 'values') continue;
      for (let element = 1; element <= length; element++) visit(follow(target + OFFSET_BYTES * element), member());
    }
  };
  try {
    visit(follow(0), shapeOf(follow(0)));
  } catch (cause) {
    throw new Error('a description points outside itself', { cause });
  }
}

export const checkFooter = (bytes: Buffer): void => check(bytes, () => FOOTER);

export const checkMessage = (bytes: Buffer): void =>
  check(bytes, (root) => {
    const at = memberAt(bytes, root, MESSAGE.headerType);
    return { [MESSAGE.header]: HEADERS[at === undefined ? 0 : bytes[at]] ?? {}, [MESSAGE.properties]: PROPERTIES };
  });
