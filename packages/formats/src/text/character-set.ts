// Turns a file in another character set into UTF-8, which is all that readers know.
import { needsConversion, QuernError } from '@quern/core';

/** MySQL's names that TextDecoder lacks, or takes for something else. */
const ENCODINGS = new Map([
  ['latin5', 'iso-8859-9'],
  ['latin7', 'iso-8859-13'],
  ['koi8r', 'koi8-r'],
  ['koi8u', 'koi8-u'],
  ['macroman', 'macintosh'],
  ['tis620', 'windows-874'],
  ['cp932', 'shift_jis'],
  ['ujis', 'euc-jp'],
  ['eucjpms', 'euc-jp'],
  ['euckr', 'euc-kr'],
  ['ucs2', 'utf-16be'],
  ['utf16', 'utf-16be'],
  ['utf16le', 'utf-16le'],
]);

function newDecoder(characterSet: string) {
  try {
    return new TextDecoder(ENCODINGS.get(characterSet) ?? characterSet, { fatal: true });
  } catch (cause) {
    throw new QuernError('unknownCharacterSet', `Unknown character set: '${characterSet}'`, { cause });
  }
}

export type Decoder = (bytes: AsyncIterable<Uint8Array>) => AsyncIterable<Uint8Array>;

/** Absent where the bytes need no conversion. */
export function decoderFor(characterSet: string | undefined, label: string): Decoder | undefined {
  if (characterSet === undefined || !needsConversion(characterSet)) return undefined;
  const decoder = newDecoder(characterSet);
  const decode = (bytes?: Uint8Array): Buffer => {
    try {
      return Buffer.from(decoder.decode(bytes, { stream: bytes !== undefined }));
    } catch (cause) {
      const message = `'${label}' has bytes that are not valid in CHARACTER SET ${characterSet}`;
      throw new QuernError('badColumnValue', message, { cause });
    }
  };
  return async function* (source) {
    for await (const bytes of source) yield decode(bytes);
    yield decode();
  };
}
