// What the reader of each format provides.
import type {
  BadRow,
  ColumnBounds,
  DataFile,
  ExpectedField,
  FileDescription,
  FileFormat,
  FileOptions,
  FilePiece,
} from '@quern/core';
import type { Arena, Runtime } from '@quern/wasm';
import type { FileChunk } from './file-chunk.ts';
import type { Input } from './input.ts';
import type { RowText } from './row-texts.ts';

/** The thread that reads. What it gives out lasts for all the pieces that it reads in one scan. */
export interface ReadHost {
  readonly runtime: Runtime;
  /** The thread's unit of memory, by which readers size their buffers, those outside the heap too. */
  readonly memory: { readonly pieceBytes: number };
  newArena(): Arena;
  /** Counts something for EXPLAIN ANALYZE. */
  note(counter: string, amount?: number): void;
}

/** The row is left out, and reading goes on once the promise resolves. */
export type OnMalformed = (row: BadRow) => Promise<void>;

export interface PieceRequest {
  readonly piece: FilePiece;
  /** The file's columns, in the order in which chunks have them. With none, only rows are counted. */
  readonly columnIndexes: readonly number[];
  /** A reader may leave out rows that are outside any of them. */
  readonly bounds: readonly ColumnBounds[];
  readonly host: ReadHost;
  /** Takes each row that can't be split into fields, or whose value no type holds. Without it, reading fails there. */
  readonly onMalformed?: OnMalformed;
}

export interface FormatReader<Format extends FileFormat> {
  /**
   * Finds the columns, and cuts the file into pieces that can be read independently. A load gives `expected`:
   * its columns and `@variables` in order, which are the columns of a file that doesn't name its own.
   */
  describe(input: Input, options: FileOptions, expected?: readonly ExpectedField[]): Promise<FileDescription<Format>>;
  /** A chunk has at least one row, and stays valid only until the next is asked for. */
  read(input: Input, file: DataFile<Format>, request: PieceRequest): AsyncIterable<FileChunk>;
  /** Where a row is, in words for an error message. `row` counts from 0 among those that `read` gives. */
  locate(input: Input, file: DataFile<Format>, request: PieceRequest, row: number): Promise<string>;
  /** For a format of text: the rows at these places, which are in order, without their line endings. */
  texts?(input: Input, file: DataFile<Format>, places: readonly FilePiece[]): AsyncIterable<RowText>;
}
