// Writes rows as lines of text, a column at a time, with kernels that all queries share. Each row of a tile has a slot
// that is long enough for any text of its values, and a cursor into it. Then the lines are moved together.
import { BYTES, type Compression, type SqlType, typeKey } from '@quern/core';
import { compressPiece, type ExportPiece, toLatin1 } from '@quern/formats';
import { maxNumberBytes, textOf } from '@quern/functions';
import { Growable } from '@quern/storage';
import { type Address, BLOCK_ROWS, choose, forRange, i64, V128, type Vector, variable, writeBytes } from '@quern/wasm';
import { forEachRow, shapeOf, VectorParameters, VectorReader } from '../compiler/vector-access.ts';
import type { StepContext } from '../pipeline/step.ts';
import type { Encoder, ExportedRows } from './encoder.ts';
import { type FieldStyle, writeText } from './field-text.ts';

const PIECE_BYTES = 1 << 20;
/** A tile's lines stay in the CPU's cache while every column is added to them. */
const TILE_BYTES = 256 * 1024;
const TYPICAL_FIELD_BYTES = 8;
/** Two enclosures and an apostrophe. */
const EDGE_BYTES = 3;
const OVERRUN_BYTES = 16;

export interface TextField {
  readonly type: SqlType;
  readonly style: FieldStyle;
  /** What comes before it in each line. */
  readonly prefix: string;
}

export interface TextLayout {
  readonly fields: readonly TextField[];
  readonly lineEnd: string;
  readonly isLatin1: boolean;
  readonly compression: Compression | undefined;
}

type ColumnKernel = (selection: Address, count: number) => void;

export class TextEncoder implements Encoder {
  private readonly context: StepContext;
  private readonly layout: TextLayout;
  private readonly parameters: readonly VectorParameters[];
  private readonly prefixes: readonly Address[];
  /** A word for each row of a tile. A cursor first holds the room that the row's strings need. */
  private readonly cursors: Address;
  private readonly starts: Address;
  /** What a slot needs besides that room. */
  private readonly slotBytes: number;
  private readonly slots: Growable;
  private readonly output: Growable;
  private outputBytes = 0;
  private rowCount = 0;

  constructor(context: StepContext, layout: TextLayout) {
    const { heap, arena } = context;
    this.context = context;
    this.layout = layout;
    this.parameters = layout.fields.map(() => new VectorParameters(heap, arena, 1));
    this.prefixes = layout.fields.map(({ prefix }) => arena.store(Buffer.from(prefix)));
    this.cursors = arena.allocate(8 * BLOCK_ROWS);
    this.starts = arena.allocate(8 * BLOCK_ROWS);
    this.slotBytes = Buffer.byteLength(layout.lineEnd) + OVERRUN_BYTES;
    for (const { type, style, prefix } of layout.fields) {
      const valueBytes = type.kind === 'string' ? 0 : 2 * maxNumberBytes(type);
      this.slotBytes += Buffer.byteLength(prefix + style.nullText) + valueBytes + EDGE_BYTES;
    }
    this.slots = new Growable(context.memory.account);
    this.output = new Growable(context.memory.account);
    context.onRelease(() => {
      this.slots.release();
      this.output.release();
    });
  }

  get isFull(): boolean {
    return this.outputBytes >= PIECE_BYTES;
  }

  add({ vectors, selection, count, stringBytes }: ExportedRows): void {
    for (const [index, vector] of vectors.entries()) this.parameters[index].set(0, vector);
    const measures = vectors.flatMap((vector, index) => (stringBytes[index] > 0 ? this.measurer(vector, index) : []));
    const writers = vectors.map((vector, index) => this.writer(vector, index));
    const totalBytes = stringBytes.reduce((sum, bytes) => sum + bytes + TYPICAL_FIELD_BYTES * count, 0);
    const tileRows = Math.ceil((count * TILE_BYTES) / totalBytes);
    for (let first = 0; first < count; first += tileRows) {
      const [tile, rows] = [selection + 4 * first, Math.min(tileRows, count - first)];
      this.context.heap.fill(this.cursors, 8 * rows, 0);
      for (const measure of measures) measure(tile, rows);
      const room = this.placeSlots(rows);
      for (const write of writers) write(tile, rows);
      this.joinLines(rows, room);
    }
    this.rowCount += count;
  }

  take(): ExportPiece {
    const { rowCount, layout } = this;
    const text = this.context.heap.read(this.output.address, this.outputBytes);
    this.rowCount = this.outputBytes = 0;
    return { rowCount, bytes: compressPiece(layout.isLatin1 ? toLatin1(text) : text, layout.compression) };
  }

  private measurer(vector: Vector, index: number): ColumnKernel {
    const { growth } = this.layout.fields[index].style;
    const kernel = this.context.runtime.kernel(
      `measure fields ${shapeOf(vector)} ${growth}`,
      ['address', 'address', 'address', 'address'],
      (parameters, selection, count, sizes) => {
        const reader = new VectorReader(vector, parameters, 0);
        forEachRow(selection, count, (position, row) => {
          const size = sizes.at(row, 8);
          size.store(8, size.loadI64().at(textOf(reader.value(position, BYTES)).length, growth));
        });
      },
    );
    return (selection, count) => kernel(this.parameters[index].address, selection, count, this.cursors);
  }

  private writer(vector: Vector, index: number): ColumnKernel {
    const { type, style, prefix } = this.layout.fields[index];
    const prefixBytes = Buffer.byteLength(prefix);
    const hasShortPrefix = prefixBytes <= 16;
    const kernel = this.context.runtime.kernel(
      `write fields ${shapeOf(vector)} ${typeKey(type)} ${hasShortPrefix} ${style.key}`,
      ['address', 'address', 'address', 'address', 'address', 'address'],
      (parameters, selection, count, cursors, before, beforeBytes) => {
        const [reader, shortPrefix] = [new VectorReader(vector, parameters, 0), V128.load(before)];
        forEachRow(selection, count, (position, row) => {
          reader.touchStrings((ahead) => selection.at(ahead, 4).loadI64(4), row, count);
          const cursor = cursors.at(row, 8);
          const start = cursor.loadI64();
          if (hasShortPrefix) shortPrefix.storeAt(start);
          else writeBytes(start, before, beforeBytes);
          const [target, value] = [start.add(beforeBytes), reader.value(position, type)];
          const write = () => style.write(target, value);
          cursor.store(
            8,
            value.isNull ? choose(value.isNull, () => writeText(target, style.nullText), write) : write(),
          );
        });
      },
    );
    const [parameters, before] = [this.parameters[index].address, this.prefixes[index]];
    return (selection, count) => kernel(parameters, selection, count, this.cursors, before, prefixBytes);
  }

  /** Gives the size of all the slots. */
  private placeSlots(rows: number): number {
    const { runtime } = this.context;
    const sum = runtime.kernel('sum slots', ['address', 'address'], (sizes, count) => {
      const total = variable(i64(0));
      forRange(i64(0), count, (row) => total.update((bytes) => bytes.add(sizes.at(row, 8).loadI64())));
      return total.get();
    });
    const place = runtime.kernel(
      'place slots',
      ['address', 'address', 'address', 'address', 'address'],
      (cursors, starts, count, slots, slotBytes) => {
        const next = variable(slots);
        forRange(i64(0), count, (row) => {
          const [cursor, start] = [cursors.at(row, 8), next.get()];
          next.set(start.add(slotBytes).add(cursor.loadI64()));
          cursor.store(8, start);
          starts.at(row, 8).store(8, start);
        });
      },
    );
    const room = sum(this.cursors, rows) + rows * this.slotBytes;
    place(this.cursors, this.starts, rows, this.slots.reserve(room), this.slotBytes);
    return room;
  }

  private joinLines(rows: number, room: number): void {
    const { lineEnd } = this.layout;
    const join = this.context.runtime.kernel(
      `join lines ${lineEnd}`,
      ['address', 'address', 'address', 'address'],
      (cursors, starts, count, target) => {
        const end = variable(target);
        forRange(i64(0), count, (row) => {
          const start = starts.at(row, 8).loadI64();
          end.set(writeText(writeBytes(end.get(), start, cursors.at(row, 8).loadI64().sub(start)), lineEnd));
        });
        return end.get();
      },
    );
    const output = this.output.reserve(this.outputBytes + room);
    this.outputBytes = join(this.cursors, this.starts, rows, output + this.outputBytes) - output;
  }
}
