import { QuernError } from '@quern/core';

/** An open data file, here or on S3. Its errors give the label, and never the path, which may be a temporary one. */
export abstract class Input implements Disposable {
  readonly label: string;
  readonly size: number;
  /** Differs between files, and between versions of one file. */
  readonly version: string;
  /** Whether each read costs a round trip, so that a few large ones are better than many small ones. */
  abstract readonly isRemote: boolean;

  constructor(label: string, size: number, version: string) {
    this.label = label;
    this.size = size;
    this.version = version;
  }

  /** Fills all of `target`, which may be a view of the heap. */
  abstract fill(position: number, target: Uint8Array): Promise<void>;

  abstract [Symbol.dispose](): void;

  /** Up to `length` bytes: fewer at the end of the file. */
  async read(position: number, length: number): Promise<Buffer> {
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, this.size - position)));
    await this.fill(position, bytes);
    return bytes;
  }

  changed(): QuernError {
    return new QuernError('fileRead', `'${this.label}' changed while it was being read`);
  }
}
