// Confines the files that SQL names on the server to one folder.
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { QuernError } from '@quern/core';
import type { FoundFile } from './found-file.ts';
import { Glob, type GlobState, isGlob } from './glob.ts';

/** The one place inside the data folder that holds none of the database's own files. */
const IMPORTS_IN_DATA = 'import';

const contains = (folder: string, path: string): boolean => relative(folder, path).split(sep)[0] !== '..';

const forbidden = (name: string, reason: string): QuernError =>
  new QuernError('forbiddenPath', `The server may not use '${name}': ${reason}`);

function unreadable(name: string, cause: NodeJS.ErrnoException): never {
  if (cause.code === 'ENOENT' || cause.code === 'ENOTDIR') {
    const advice = "With LOCAL before the path, a statement reads the client's files";
    throw new QuernError('fileNotFound', `Can't find '${name}' in the server's import folder. ${advice}`);
  }
  throw new QuernError('fileRead', `Error reading '${name}' (${cause.code})`, { cause });
}

const realPathOf = (path: string, name: string): Promise<string> =>
  realpath(path).catch((error) => unreadable(name, error));

/** The import folder and the data folder, with their links followed. */
class Confines {
  readonly root: string;
  private readonly importDir: string;
  private readonly data: string;

  constructor(importDir: string, root: string, data: string) {
    this.importDir = importDir;
    this.root = root;
    this.data = data;
  }

  /** The path from the root. It is judged before it is looked up, so that errors tell nothing about files elsewhere. */
  written(name: string): string {
    const path = resolve(this.importDir, name);
    const folder = [this.importDir, this.root].find((known) => contains(known, path));
    if (folder === undefined) throw this.outside(name);
    return relative(folder, path);
  }

  async real(path: string, name: string): Promise<string> {
    const real = await realPathOf(resolve(this.root, path), name);
    if (!contains(this.root, real)) throw this.outside(name);
    if (this.isClosed(real) && real !== this.data) throw this.closed(name);
    return real;
  }

  isClosed(real: string): boolean {
    return contains(this.data, real) && !contains(join(this.data, IMPORTS_IN_DATA), real);
  }

  closed(name: string): QuernError {
    return forbidden(name, `it is in the data folder, of which only '${IMPORTS_IN_DATA}' is open to SQL`);
  }

  /** Wildcards pass over the database's own files. A link that they match must lead to what SQL could name. */
  async *walk(glob: Glob, state: GlobState, folder: string, folderLabel: string): AsyncGenerator<FoundFile> {
    const entries = await readdir(folder, { withFileTypes: true }).catch((error) => unreadable(folderLabel, error));
    for (const entry of entries) {
      const [own, label, isLink] = [join(folder, entry.name), join(folderLabel, entry.name), entry.isSymbolicLink()];
      const next = glob.after(state, entry.name, isLink);
      if (next.size === 0 || (this.isClosed(own) && own !== this.data)) continue;
      const path = isLink ? await this.real(own, label) : own;
      const status = isLink ? await stat(path).catch((error) => unreadable(label, error)) : entry;
      if (status.isFile() && glob.isMatch(next)) yield { location: { kind: 'local', path }, label, isMatch: true };
      else if (status.isDirectory() && glob.goesDeeper(next)) yield* this.walk(glob, next, path, label);
    }
  }

  private outside(name: string): QuernError {
    return forbidden(name, `it is outside the import folder '${this.importDir}'`);
  }
}

export class ImportFolder {
  private readonly importDir: string | undefined;
  private readonly dataDir: string;

  constructor(importDir: string | undefined, dataDir: string) {
    this.importDir = importDir;
    this.dataDir = dataDir;
  }

  /** The files that SQL names, absolutely or from the import folder. A file's own name is never taken for a glob. */
  async *find(name: string): AsyncGenerator<FoundFile> {
    const confines = await this.confines(name);
    const written = confines.written(name);
    const path = await confines.real(written, name).catch((error) => {
      if (!isGlob(written) || error.kind !== 'fileNotFound') throw error;
    });
    if (path === undefined) {
      const glob = new Glob(written);
      yield* confines.walk(glob, glob.start, confines.root, '');
      return;
    }
    const status = await stat(path).catch((error) => unreadable(name, error));
    const advice = status.isDirectory() ? `. '${join(name, '**')}' names all the files in that folder` : '';
    if (!status.isFile()) throw new QuernError('fileRead', `'${name}' is not a regular file${advice}`);
    yield { location: { kind: 'local', path }, label: name, isMatch: false };
  }

  /** The real path for a new file. Its folder must exist. */
  async resolveNew(name: string): Promise<string> {
    const confines = await this.confines(name);
    const written = confines.written(name);
    const folder = await confines.real(dirname(written), name).catch((error) => {
      if (error.kind !== 'fileNotFound') throw error;
      throw new QuernError(
        'fileWrite',
        `Can't create '${name}': the import folder has no folder '${dirname(written)}'`,
      );
    });
    const path = join(folder, basename(written));
    if (confines.isClosed(path)) throw confines.closed(name);
    return path;
  }

  private async confines(name: string): Promise<Confines> {
    const { importDir, dataDir } = this;
    if (importDir === undefined) throw forbidden(name, 'it has no import folder. Start it with --import-dir');
    return new Confines(importDir, await realPathOf(importDir, name), await realPathOf(dataDir, name));
  }
}
