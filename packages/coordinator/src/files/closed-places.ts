// What SQL may neither read nor write, even where the import folder holds it.
import { realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';

export interface ClosedSettings {
  /** Absent where the database is not in a folder. */
  readonly dataDir?: string;
  /** The server's secret files and its temporary folder, as absolute paths. */
  readonly closedPaths?: readonly string[];
}

/** The one place inside the data folder that holds none of the database's own files. */
const IMPORTS_IN_DATA = 'import';
/** Their files show the server's memory and environment. */
const KERNEL_FOLDERS = ['/proc', '/sys'];

export const contains = (folder: string, path: string): boolean => relative(folder, path).split(sep)[0] !== '..';

/** Where the path leads, and its own place: a file made there while it is missing would be read at the next start. */
async function placesOf(path: string): Promise<string[]> {
  const own = realpath(dirname(path)).then((folder) => join(folder, basename(path)));
  const places = await Promise.allSettled([realpath(path), own]);
  return places.flatMap((place) => (place.status === 'fulfilled' ? place.value : []));
}

/** Takes paths whose links have been followed. */
export class ClosedPlaces {
  /** Closed itself, but a way to the import folder within it. */
  readonly data: string | undefined;
  private readonly paths: readonly string[];

  /** Links are followed anew for each statement, since orchestrators replace a secret by changing one. */
  static async under(root: string, { dataDir, closedPaths = [] }: ClosedSettings): Promise<ClosedPlaces> {
    const paths = (await Promise.all(closedPaths.map(placesOf))).flat().filter((path) => !contains(path, root));
    return new ClosedPlaces(dataDir && (await realpath(dataDir)), [...paths, ...KERNEL_FOLDERS]);
  }

  private constructor(data: string | undefined, paths: readonly string[]) {
    this.data = data;
    this.paths = paths;
  }

  /** Gives nothing for a path that is open. */
  reasonAgainst(real: string): string | undefined {
    const { data, paths } = this;
    if (data !== undefined && contains(data, real) && !contains(join(data, IMPORTS_IN_DATA), real)) {
      return `it is in the data folder, of which only '${IMPORTS_IN_DATA}' is open to SQL`;
    }
    return paths.some((path) => contains(path, real)) ? "it is among the server's own files" : undefined;
  }
}
