// Cutting text at delimiters of one byte, in generated code.
import { type I32, i32, type Label, loop, V128, variable } from '@quern/wasm';
import { Text } from '../sql-value.ts';
import { lesser, repeated, textAfter } from './characters.ts';

/** The text before the first of these ASCII characters, or all of it if it has none. */
export function textUntil(text: Text, delimiters: string): Text {
  const bytes = [...Buffer.from(delimiters)];
  const [offset, found] = [variable(i32(0)), variable(i32(0))];
  loop(({ exit }) => {
    const lanes = V128.load(text.address.at(offset.get()));
    const matches = bytes.map((byte) => lanes.eq(1, repeated(byte))).reduce((any, one) => any.or(one));
    found.set(matches.bitmask(1));
    exit.jumpIf(found.get().ne(0).or(offset.get().add(16).ge(text.length)));
    offset.update((passed) => passed.add(16));
  });
  return new Text(text.address, lesser(offset.get().add(found.get().trailingZeros()), text.length));
}

/** What follows a first part and the delimiter after it. It is empty if the part is the whole text. */
export const textBeyond = (text: Text, part: Text): Text => textAfter(text, part.length.add(endsEarly(part, text)));

/** Whether a delimiter follows this first part of the text. */
export const endsEarly = (part: Text, text: Text): I32 => part.length.lt(text.length);

/** Visits the pieces between delimiters, until it jumps to `exit`. An empty text is one empty piece. */
export function forEachPiece(text: Text, delimiter: string, visit: (piece: Text, exit: Label) => void): void {
  const consumed = variable(i32(0));
  loop(({ exit }) => {
    const rest = textAfter(text, consumed.get());
    const piece = textUntil(rest, delimiter);
    visit(piece, exit);
    exit.jumpIf(endsEarly(piece, rest).not());
    consumed.update((bytes) => bytes.add(piece.length).add(1));
  });
}
