import { tmpdir } from 'node:os';
import { checkWritableFolder, makeFolder } from './folders.ts';

/** Many Linux systems keep /tmp in memory, where spilling would free none. */
const DEFAULT_TEMP_DIR = process.platform === 'linux' ? process.env.TMPDIR || '/var/tmp' : tmpdir();

/** Other processes may use the same folder. It is checked at the start, rather than by the first query that spills. */
export async function tempDirOf({ tempDir = DEFAULT_TEMP_DIR }: { readonly tempDir?: string }): Promise<string> {
  await checkWritableFolder(tempDir, '--temp-dir');
  await makeFolder(tempDir, '--temp-dir');
  return tempDir;
}
