// Runs a statement, and writes its answer to standard output as it arrives.
import { once } from 'node:events';
import { styleText } from 'node:util';
import type { ResultSetHeader } from 'mysql2';
import { printable, printableLines } from '../printable.ts';
import { counted, elapsedSince } from '../wording.ts';
import { csvLayout, jsonLayout, jsonLinesLayout } from './data-layouts.ts';
import type { OutputFormat } from './flags.ts';
import { requestOf } from './request.ts';
import type { Column, Layout, Row } from './result.ts';
import type { Receiver, Session } from './session.ts';
import { tableLayout, verticalLayout } from './table-layouts.ts';

const BATCH_ROWS = 1000;
const BATCH_BYTES = 1 << 20;

const LAYOUTS: Record<OutputFormat, (columns: readonly Column[]) => Layout> = {
  table: tableLayout,
  vertical: verticalLayout,
  csv: (columns) => csvLayout(columns, false),
  spreadsheet: (columns) => csvLayout(columns, true),
  json: jsonLayout,
  jsonl: jsonLinesLayout,
};

export interface Printing {
  readonly format: OutputFormat;
  /** Whether data formats, too, are followed by the count of rows and the time. */
  readonly isInteractive?: boolean;
  /** No more rows are written once it has aborted. */
  readonly signal?: AbortSignal;
}

const isForPeople = (format: OutputFormat): boolean => format === 'table' || format === 'vertical';

class ResultPrinter implements Receiver {
  rowCount = 0;
  private readonly printing: Printing;
  private layout: Layout | undefined;
  private batch: Row[] = [];
  private batchBytes = 0;

  constructor(printing: Printing) {
    this.printing = printing;
  }

  columns(columns: readonly Column[]): void {
    this.layout = LAYOUTS[this.printing.format](columns);
  }

  row(row: Row): Promise<unknown> | undefined {
    this.rowCount++;
    if (this.printing.signal?.aborted) return undefined;
    this.batch.push(row);
    for (const cell of row) this.batchBytes += cell?.length ?? 0;
    if (this.batch.length < BATCH_ROWS && this.batchBytes < BATCH_BYTES) return undefined;
    this.flush();
    // A terminal takes its writes at once, and the keyboard must get its turn.
    return process.stdout.writableNeedDrain ? once(process.stdout, 'drain') : new Promise(setImmediate);
  }

  end(): void {
    if (!this.layout) return;
    this.flush();
    this.write(this.layout.end());
  }

  private flush(): void {
    if (this.layout) this.write(this.layout.rows(this.batch));
    this.batch = [];
    this.batchBytes = 0;
  }

  private write(bytes: Buffer): void {
    const needsEscapes = process.stdout.isTTY && !isForPeople(this.printing.format);
    process.stdout.write(needsEscapes ? printableLines(bytes.toString()) : bytes);
  }
}

function describe({ affectedRows, warningStatus, info }: ResultSetHeader): string {
  const facts = ['OK'];
  if (affectedRows > 0) facts.push(`${counted(affectedRows, 'row')} affected`);
  if (warningStatus > 0) facts.push(`${counted(warningStatus, 'warning')} (see SHOW WARNINGS)`);
  return (info ? `${printable(info)}\n` : '') + facts.join(', ');
}

export async function printAnswer(session: Session, text: Buffer, printing: Printing): Promise<void> {
  const printer = new ResultPrinter(printing);
  const request = await requestOf(text);
  printing.signal?.throwIfAborted();
  const startMs = performance.now();
  const outcome = await session.run(request, printer);
  const time = elapsedSince(startMs);
  // Rows were left out, even if the server finished before it could be stopped.
  if (!outcome) printing.signal?.throwIfAborted();
  printer.end();
  if (!printing.isInteractive && !isForPeople(printing.format)) return;
  const summary = outcome ? describe(outcome) : counted(printer.rowCount, 'row');
  console.log(`${styleText('dim', `${summary} in ${time}`)}\n`);
}

/** With the code and state of one that the server sent. */
export function messageOf(error: Error): string {
  return 'sqlState' in error && 'errno' in error
    ? `ERROR ${error.errno} (${error.sqlState}): ${error.message}`
    : error.message;
}
