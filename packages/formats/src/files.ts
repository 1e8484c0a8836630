// Opens a file wherever it is, and hands it to the reader of its format.
import type { DataFile, ExpectedField, FileFormat, FileLocation, FileOptions, RowPlace } from '@quern/core';
import type { FileChunk } from './file-chunk.ts';
import type { FormatReader, PieceRequest } from './format-reader.ts';
import type { Input } from './input.ts';
import { LocalInput } from './local-input.ts';
import type { RowText } from './row-texts.ts';
import { S3Input } from './s3/input.ts';

/** Each is large, and most threads never need it. */
const READERS: Record<FileFormat['kind'], () => Promise<FormatReader<FileFormat>>> = {
  text: async () => (await import('./text/reader.ts')).textReader,
  jsonl: async () => (await import('./jsonl/reader.ts')).jsonlReader,
  parquet: async () => (await import('./parquet/reader.ts')).parquetReader,
  arrow: async () => (await import('./arrow/reader.ts')).arrowReader,
};

export function openInput(location: FileLocation, label: string): Input {
  if (location.kind === 's3') return new S3Input(location, label);
  const input = new LocalInput(location, label);
  if (input.version === (location.version ?? input.version)) return input;
  input[Symbol.dispose]();
  throw input.changed();
}

export async function describeFile(
  location: FileLocation,
  label: string,
  options: FileOptions,
  expected?: readonly ExpectedField[],
): Promise<DataFile> {
  const { format = 'tsv' } = options;
  const reader = await READERS[format === 'csv' || format === 'tsv' ? 'text' : format]();
  using input = openInput(location, label);
  const { version } = input;
  const pinned = location.kind === 'local' ? { kind: location.kind, path: location.path, version } : location;
  return { ...(await reader.describe(input, options, expected)), location: pinned, label, version };
}

/** A chunk stays valid only until the next is asked for. A caller that stops early must end the iterator. */
export async function* readPiece(file: DataFile, request: PieceRequest): AsyncIterable<FileChunk> {
  const reader = await READERS[file.format.kind]();
  using input = openInput(file.location, file.label);
  yield* reader.read(input, file, request);
}

/** Rows as their file has them, or else their fields. The places must be in order. */
export async function* excerptsOf(file: DataFile, places: readonly RowPlace[]): AsyncIterable<RowText> {
  for (const place of places)
    if (place.kind === 'record') yield { line: place.number, bytes: Buffer.from(place.fields) };
  const reader = await READERS[file.format.kind]();
  if (!reader.texts) return;
  using input = openInput(file.location, file.label);
  yield* reader.texts(
    input,
    file,
    places.filter((place) => place.kind === 'text'),
  );
}

/** Where a row of a piece is, in words for an error message. */
export async function locateRow(file: DataFile, request: PieceRequest, row: number): Promise<string> {
  const reader = await READERS[file.format.kind]();
  using input = openInput(file.location, file.label);
  return await reader.locate(input, file, request, row);
}
