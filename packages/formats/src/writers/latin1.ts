import { isAscii } from 'node:buffer';
import { QuernError } from '@quern/core';

let bytesByCharacter: Map<string, number> | undefined;

/** MySQL's latin1 is Windows-1252, which Node can only decode. */
export function toLatin1(utf8: Buffer): Buffer {
  if (isAscii(utf8)) return utf8;
  bytesByCharacter ??= new Map(
    Array.from({ length: 256 }, (_, byte) => [new TextDecoder('latin1').decode(Uint8Array.of(byte)), byte]),
  );
  const text = utf8.toString().replace(/\P{ASCII}/gu, (character) => {
    const byte = bytesByCharacter?.get(character);
    if (byte !== undefined) return String.fromCharCode(byte);
    throw new QuernError('badColumnValue', `latin1 has no character '${character}'. Leave out CHARACTER SET for UTF-8`);
  });
  return Buffer.from(text, 'latin1');
}
