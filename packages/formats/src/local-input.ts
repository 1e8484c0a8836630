import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { type FileLocation, QuernError } from '@quern/core';
import { Input } from './input.ts';
import { isOpenedAt } from './opened-path.ts';

function attempt<T>(label: string, operation: () => T): T {
  try {
    return operation();
  } catch (cause) {
    const code = cause instanceof Error && 'code' in cause ? cause.code : cause;
    if (code === 'ENOENT') throw new QuernError('fileNotFound', `Can't find file '${label}'`, { cause });
    throw new QuernError('fileRead', `Error reading file '${label}' (${code})`, { cause });
  }
}

export class LocalInput extends Input {
  readonly isRemote = false;
  private readonly descriptor: number;

  constructor({ path, isConfined }: FileLocation & { kind: 'local' }, label: string) {
    // Opening a named pipe would otherwise wait for a writer.
    const descriptor = attempt(label, () => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
    if (isConfined && !isOpenedAt(descriptor, path)) {
      closeSync(descriptor);
      throw new QuernError('forbiddenPath', `The server may not use '${label}': it was moved as it was being opened`);
    }
    const status = fstatSync(descriptor);
    if (!status.isFile()) {
      closeSync(descriptor);
      throw new QuernError('fileRead', `'${label}' is not a regular file`);
    }
    super(label, status.size, [path, status.ino, status.size, status.ctimeMs].join());
    this.descriptor = descriptor;
  }

  /** Reads on this thread, which has nothing else to do meanwhile and wants the bytes in its own cache. */
  async fill(position: number, target: Uint8Array): Promise<void> {
    for (let filled = 0; filled < target.length; ) {
      const rest = target.subarray(filled);
      const count = attempt(this.label, () => readSync(this.descriptor, rest, { position: position + filled }));
      if (count === 0) throw this.changed();
      filled += count;
    }
  }

  [Symbol.dispose](): void {
    closeSync(this.descriptor);
  }
}
