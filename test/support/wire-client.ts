// A client that deals in packets, for the parts of the protocol that mysql2 doesn't speak.
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';

const BASIC_CAPABILITIES = 0x2_8208;
export const DEPRECATE_EOF = 1 << 24;
const MAX_FRAME_BYTES = 0xff_ffff;

export type Part = string | readonly number[] | Buffer;

export function little(value: number, byteCount: number): Buffer {
  const bytes = Buffer.alloc(byteCount);
  bytes.writeUIntLE(value, 0, byteCount);
  return bytes;
}

export const prefixed = (text: string): Buffer => Buffer.from([Buffer.byteLength(text), ...Buffer.from(text)]);

export interface Answer {
  readonly error?: number;
  readonly columns: Buffer[];
  readonly rows: Buffer[];
  readonly status: number;
}

/** Logs in as root, to the database `test`. It lasts until the test ends. */
export async function connectByWire(port: number, capabilities = 0, collation = 45) {
  const socket = connect({ host: '127.0.0.1', port, noDelay: true });
  onTestFinished(() => void socket.destroy());
  const pieces = socket[Symbol.asyncIterator]();
  let buffered = Buffer.alloc(0);
  const hasEof = !(capabilities & DEPRECATE_EOF);

  async function take(count: number): Promise<Buffer> {
    const parts = [buffered];
    for (let length = buffered.length; length < count; length += parts[parts.length - 1].length) {
      const { done, value } = await pieces.next();
      if (done) throw new Error('The server closed the connection');
      parts.push(value);
    }
    const all = parts.length > 1 ? Buffer.concat(parts) : buffered;
    buffered = all.subarray(count);
    return all.subarray(0, count);
  }

  async function read(): Promise<Buffer> {
    const frame = await take((await take(4)).readUIntLE(0, 3));
    return frame.length < MAX_FRAME_BYTES ? frame : Buffer.concat([frame, await read()]);
  }

  function write(sequence: number, parts: readonly Part[]): void {
    const payload = Buffer.concat(
      parts.map((part) => (typeof part === 'string' ? Buffer.from(part) : Buffer.from(part))),
    );
    socket.write(Buffer.concat([little(payload.length, 3), little(sequence, 1), payload]));
  }

  const send = (...parts: Part[]): void => write(0, parts);

  async function readRows(columns: Buffer[] = []): Promise<Answer> {
    for (const rows: Buffer[] = []; ; ) {
      const packet = await read();
      if (packet[0] === 0xff) return { error: packet.readUInt16LE(1), columns, rows, status: 0 };
      if (packet[0] === 0xfe && packet.length < 9) return { columns, rows, status: packet.readUInt16LE(3) };
      rows.push(packet);
    }
  }

  async function readDefinitions(count: number, isEnded = hasEof): Promise<Buffer[]> {
    const columns: Buffer[] = [];
    while (columns.length < count) columns.push(await read());
    if (isEnded && count > 0) await read();
    return columns;
  }

  async function readAnswer(isCursor = false): Promise<Answer> {
    const first = await read();
    if (first[0] === 0xff) return { error: first.readUInt16LE(1), columns: [], rows: [], status: 0 };
    if (first[0] === 0) return { columns: [], rows: [], status: first.readUInt16LE(3) };
    return readRows(await readDefinitions(first[0], hasEof && !isCursor));
  }

  await read();
  write(1, [
    little(BASIC_CAPABILITIES | capabilities, 4),
    little(0, 4),
    [collation],
    Buffer.alloc(23),
    'root\0\0test\0',
  ]);
  await read();

  return {
    send,
    read,
    readRows,
    readAnswer,
    query(sql: Part): Promise<Answer> {
      send([0x03], sql);
      return readAnswer();
    },
    async prepare(sql: string) {
      send([0x16], sql);
      const head = await read();
      if (head[0] === 0xff) throw Object.assign(new Error(head.toString('utf8', 9)), { errno: head.readUInt16LE(1) });
      const parameters = await readDefinitions(head.readUInt16LE(7));
      return { id: head.subarray(1, 5), parameters, columns: await readDefinitions(head.readUInt16LE(5)) };
    },
    /** The parts are the bitmap of NULLs and all that follows it. */
    execute(id: Buffer, ...parts: Part[]): Promise<Answer> {
      send([0x17], id, [0, 1, 0, 0, 0], ...parts);
      return readAnswer();
    },
    openCursor(id: Buffer): Promise<Answer> {
      send([0x17], id, [1, 1, 0, 0, 0]);
      return readAnswer(true);
    },
    fetch(id: Buffer, rowCount: number): Promise<Answer> {
      send([0x1c], id, little(rowCount, 4));
      return readRows();
    },
  };
}
