import assert from 'node:assert';
import { QuernError } from '@quern/core';
import type { FoundFile } from './found-file.ts';
import { ImportFolder } from './import-folder.ts';
import { allowedAddress, findInS3, parseS3Address, type S3Address } from './s3-files.ts';
import { Uploads } from './uploads.ts';

export interface FileSettings {
  readonly dataDir: string;
  /** Without it, SQL can use no file on the server. */
  readonly importDir?: string;
  /** Addresses of the form `s3://bucket/prefix`. */
  readonly allowedS3?: readonly string[];
}

/** Every thread gets the list of a scan's files. */
const MAX_FILES = 100_000;

/** The places outside the database where SQL may read and write. */
export class FileServices {
  readonly importFolder: ImportFolder;
  readonly uploads: Uploads;
  private readonly allowedS3: readonly S3Address[];

  static async open(settings: FileSettings): Promise<FileServices> {
    const services = new FileServices(settings);
    await services.uploads.clear();
    return services;
  }

  private constructor({ dataDir, importDir, allowedS3 = [] }: FileSettings) {
    this.importFolder = new ImportFolder(importDir, dataDir);
    this.uploads = new Uploads(dataDir);
    this.allowedS3 = allowedS3.map((name) => parseS3Address(name) ?? assert.fail(`'${name}' is not an S3 address`));
  }

  /** Gives nothing for a path in the import folder, and fails for an address that SQL may not use. */
  s3Address(name: string): S3Address | undefined {
    return /^\w+:\/\//.test(name) ? allowedAddress(name, this.allowedS3) : undefined;
  }

  /** The files that a path, glob or address names: at least one, in the order of their names. */
  async find(name: string, signal: AbortSignal): Promise<FoundFile[]> {
    const address = this.s3Address(name);
    const files: FoundFile[] = [];
    for await (const file of address ? findInS3(name, address) : this.importFolder.find(name)) {
      signal.throwIfAborted();
      if (files.push(file) <= MAX_FILES) continue;
      throw new QuernError('tooManyTables', `'${name}' matches too many files: the limit is ${MAX_FILES}`);
    }
    if (files.length === 0) throw new QuernError('fileNotFound', `No file on the server matches '${name}'`);
    return files.sort((left, right) => (left.label < right.label ? -1 : 1));
  }
}
