import { BYTES, type DataFile, type FilePiece, QuernError, type TextFormat, withNullable } from '@quern/core';
import type { FormatReader, PieceRequest } from '../format-reader.ts';
import { splitBlocks } from './blocks.ts';
import { findLayout } from './layout.ts';
import { LineCounter } from './lines.ts';
import { cutPieces } from './pieces.ts';
import { type Fault, Splitter } from './splitter.ts';
import { MAX_LINE_BYTES, Syntax, spelled } from './syntax.ts';

const RAW = withNullable(BYTES, true);

function faultError(fault: Fault, line: string, file: DataFile<TextFormat>): QuernError {
  const { columns, hasNames } = file;
  const { dialect } = file.format;
  const opened = `A field opened with ${dialect.enclosure} at ${line}`;
  switch (fault.kind) {
    case 'longLine':
      return new QuernError('dataTooLong', `The row at ${line} does not end within ${MAX_LINE_BYTES / 2 ** 20} MiB`);
    case 'openEnclosure':
      return new QuernError('fileRead', `${opened} is never closed`);
    case 'runaway': {
      const advice = "double a quote inside a field, or add the option quote = '' if quotes are plain text";
      return new QuernError('fileRead', `${opened} has a lone quote and runs on into the next line: ${advice}`);
    }
    case 'blankLine':
      return new QuernError('tooFewFields', `Too few fields at ${line}: the line is blank`);
    case 'fieldCount': {
      const counts = `expected ${columns.length} separated by '${spelled(dialect.fieldTerminator)}', found ${fault.found}`;
      const advice =
        hasNames && columns.length === 1 ? '. If a title was taken for the header, add the option skip_lines' : '';
      if (fault.found > columns.length)
        return new QuernError('tooManyFields', `Too many fields at ${line}: ${counts}${advice}`);
      const missing = `column '${columns[fault.found].name}' is missing`;
      return new QuernError('tooFewFields', `Too few fields at ${line}: ${counts}, so ${missing}`);
    }
  }
}

/** After any other fault, nobody knows how many rows would be left out. */
const spoilsOneRow = ({ kind }: Fault): boolean => kind === 'fieldCount' || kind === 'blankLine';

const splitterFor = ({ format, columns }: DataFile<TextFormat>, { host, piece }: PieceRequest): Splitter =>
  new Splitter(host.runtime, new Syntax(format), columns.length, piece.end - piece.start);

export const textReader: FormatReader<TextFormat> = {
  async describe(input, options, expected) {
    const { format, names, hasNames, rows } = await findLayout(input, options, expected);
    const columns = names.map((name) => ({ name, type: RAW, raw: 'text' as const }));
    return { format, columns, hasNames, ...(await cutPieces(input, new Syntax(format), rows)) };
  },

  async *read(input, file, request) {
    using splitter = splitterFor(file, request);
    const lines = new LineCounter(input, new Syntax(file.format));
    const onFault = async (fault: Fault, { start, end }: FilePiece): Promise<void> => {
      const error = faultError(fault, await lines.describe(start), file);
      if (!spoilsOneRow(fault)) throw error;
      request.onMalformed(error, await input.read(start, end - start));
    };
    for await (const _ of splitBlocks(input, request.piece, splitter, onFault)) {
      yield { rowCount: splitter.rowCount, columns: request.columnIndexes.map((index) => splitter.column(index)) };
    }
  },

  async locate(input, file, request, row) {
    using splitter = splitterFor(file, request);
    let rest = row;
    for await (const start of splitBlocks(input, request.piece, splitter, async () => {})) {
      if (rest < splitter.rowCount) {
        return await new LineCounter(input, new Syntax(file.format)).describe(start + splitter.rowStarts[rest]);
      }
      rest -= splitter.rowCount;
    }
    throw input.changed();
  },
};
