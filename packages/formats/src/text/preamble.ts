// What the first bytes of a text file say about it.
import { QuernError } from '@quern/core';
import { spelled } from './syntax.ts';

const BYTE_ORDER_MARK = '\xef\xbb\xbf';

/** Files that would split into nonsense. The patterns match their first bytes, in hexadecimal. */
const FOREIGN_FILES = [
  { start: /^(fffe0000|0000feff)/, problem: 'is encoded as UTF-32; save it as UTF-8' },
  { start: /^(fffe|((?!00)..00){4})/, problem: 'is encoded as UTF-16; add CHARACTER SET utf16le' },
  { start: /^(feff|(00(?!00)..){4})/, problem: 'is encoded as UTF-16; add CHARACTER SET utf16' },
  // These two are byte order marks that were converted from the wrong character set.
  { start: /^efbfbe/, problem: 'is UTF-16 in the other byte order; exchange CHARACTER SET utf16 and utf16le' },
  { start: /^c3afc2bbc2bf/, problem: 'is marked as UTF-8; leave out CHARACTER SET' },
  { start: /^(1f8b08|28b52ffd)/, problem: 'is compressed; end its name with .gz or .zst' },
  { start: /^(504b0304|fd377a585a00)/, problem: 'is compressed, or is a workbook; unpack it or save it as CSV' },
  { start: /^5041523115/, problem: 'is a Parquet file; add FORMAT PARQUET' },
];

/** With the wrong terminator the whole file is one line, which IGNORE 1 LINES would skip without a word. */
export function checkLineEnding(label: string, head: string, terminator: string): void {
  if (!['\n', '\r\n'].includes(terminator) || head.includes(terminator)) return;
  const [ending] = /[\r\n](?=[^\r\n])/.exec(head)?.map(spelled) ?? [];
  if (!ending) return;
  throw new QuernError('fileRead', `'${label}' ends its lines with '${ending}'; add LINES TERMINATED BY '${ending}'`);
}

/** Where the text begins. Throws for a file that is not such text. `head` has a character for each byte. */
export function textStart(label: string, head: string): number {
  const digits = Buffer.from(head.slice(0, 8), 'latin1').toString('hex');
  const problem = FOREIGN_FILES.find(({ start }) => start.test(digits))?.problem;
  if (problem) throw new QuernError('fileRead', `'${label}' ${problem}`);
  return head.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
}
