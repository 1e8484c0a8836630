// SELECT ... INTO OUTFILE. The workers' threads encode the rows, and the coordinator appends their pieces to the file.
import { type Chunk, type ExportEncoding, notSupported, QuernError } from '@quern/core';
import { type ExportedColumn, frameOf, pieceOfChunk } from '@quern/formats';
import type { Outcome } from '@quern/mysql';
import { type BoundQuery, bindQuery } from '@quern/planner';
import { type Select, selectOf } from '@quern/sql';
import { localOutput, type Output } from '../files/outputs.ts';
import { s3Output } from '../files/outputs-s3.ts';
import type { StatementContext } from './context.ts';
import { allChunks, run } from './query.ts';

type Frame = Awaited<ReturnType<typeof frameOf>>;
type Outfile = NonNullable<Select['outfile']>;

function checkDistinct(names: readonly string[]): void {
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name.toLowerCase())) {
      throw new QuernError('duplicateColumn', `Duplicate column name '${name}' in the file. Give one of them an alias`);
    }
    seen.add(name.toLowerCase());
  }
}

function encodingOf({ encoding }: Outfile, columns: readonly ExportedColumn[]): ExportEncoding {
  const names = columns.map(({ name }) => name);
  if (encoding.format !== 'delimited') {
    checkDistinct(names);
    return encoding.format === 'jsonl' ? { ...encoding, names } : encoding;
  }
  const binary = encoding.isLatin1 && columns.find(({ type }) => type.kind === 'string' && type.binary);
  if (binary) throw notSupported(`the binary column '${binary.name}' in a latin1 file: select its HEX()`);
  // With one column the file shows no delimiter, and a reader might take a character of its text for one.
  return columns.length === 1 ? enclosingStrings(encoding) : encoding;
}

const enclosingStrings = (encoding: ExportEncoding): ExportEncoding =>
  encoding.format === 'delimited' && encoding.encloses === 'needed' ? { ...encoding, encloses: 'strings' } : encoding;

/** A header is a row of text like any other. */
function headerOf(columns: readonly ExportedColumn[], encoding: ExportEncoding, context: StatementContext): BoundQuery {
  const row = selectOf(columns.map(({ name }) => ({ kind: 'string', bytes: Buffer.from(name), binary: false })));
  // A row of only NULLs looks like a spreadsheet's blank row, which a load skips unless every name is enclosed.
  const mayHaveEmptyRows = columns.every(({ type }) => type.nullable);
  // Between tabs, enclosed names also tell a load that backslashes are no escapes.
  const hasTabs = encoding.format === 'delimited' && encoding.fieldTerminator === '\t';
  return { ...bindQuery(row, context), encoding: mayHaveEmptyRows || hasTabs ? enclosingStrings(encoding) : encoding };
}

async function openOutput(name: string, { services: { files }, queryId }: StatementContext): Promise<Output> {
  const address = files.s3Address(name);
  return address
    ? s3Output(address, name)
    : localOutput(await files.importFolder.resolveNew(name), name, queryId, files.uploads);
}

/** One attempt at the file. */
class Draft implements AsyncDisposable {
  readonly frame: Frame;
  readonly output: Output;
  rowCount = 0;
  private position: number;
  private disposal?: PromiseLike<void>;

  constructor(frame: Frame, output: Output) {
    this.frame = frame;
    this.output = output;
    this.position = frame.start.length;
  }

  append(chunk: Chunk): Promise<void> {
    const piece = pieceOfChunk(chunk);
    this.frame.add(piece, this.position);
    this.position += piece.bytes.length;
    this.rowCount += piece.rowCount;
    return this.output.write(piece.bytes);
  }

  [Symbol.asyncDispose](): PromiseLike<void> {
    this.disposal ??= this.output[Symbol.asyncDispose]();
    return this.disposal;
  }
}

export async function exportRows(statement: Select, outfile: Outfile, context: StatementContext): Promise<Outcome> {
  const bound = await context.bind(() => bindQuery(statement, context));
  const columns = bound.columns.map(({ name, column }) => ({ name, type: column.type }));
  const encoding = encodingOf(outfile, columns);
  await using drafts = new AsyncDisposableStack();

  /** A file that has all that comes before the rows. */
  async function begin(): Promise<Draft> {
    const part = context.nested();
    const draft = drafts.use(new Draft(await frameOf(encoding, columns), await openOutput(outfile.path, part)));
    await draft.output.write(draft.frame.start);
    if (!outfile.header) return draft;
    for (const chunk of await allChunks(headerOf(columns, encoding, context), part)) await draft.append(chunk);
    draft.rowCount = 0;
    return draft;
  }

  let draft = await begin();
  const restart = async (): Promise<void> => {
    await draft[Symbol.asyncDispose]();
    draft = await begin();
  };
  await run({ ...bound, encoding }, context, { onResult: (chunk) => draft.append(chunk), restart });
  await draft.output.write(draft.frame.end());
  context.reply.signal.throwIfAborted();
  await draft.output.publish();
  return { affectedRows: draft.rowCount };
}
