// How a query's threads encode its rows for INTO OUTFILE.
import type { Compression } from './file.ts';

export interface DelimitedEncoding {
  readonly format: 'delimited';
  readonly compression?: Compression;
  /** Otherwise bytes are written as they are held. */
  readonly isLatin1: boolean;
  readonly fieldTerminator: string;
  readonly linePrefix: string;
  readonly lineTerminator: string;
  /** One character, or none. */
  readonly enclosure: string;
  /** `strings` takes in dates and times. Only `doubled` escaping goes with `needed`. */
  readonly encloses: 'all' | 'strings' | 'needed';
  /** MySQL's one character or none, or RFC 4180's doubling of the enclosure. */
  readonly escaping: { readonly character: string } | 'doubled';
  readonly nullText: string;
  /** Puts an apostrophe before text that a spreadsheet would take for a formula. */
  readonly spreadsheet: boolean;
}

export interface JsonLinesEncoding {
  readonly format: 'jsonl';
  readonly compression?: Compression;
  readonly names: readonly string[];
}

export type ExportEncoding =
  | DelimitedEncoding
  | JsonLinesEncoding
  | { readonly format: 'parquet' }
  /** A stream has no footer. */
  | { readonly format: 'arrow'; readonly isStream: boolean };
