import { access, constants, mkdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';

/** Many Linux systems keep /tmp in memory, where spilling would free none. */
const DEFAULT_TEMP_DIR = process.platform === 'linux' ? process.env.TMPDIR || '/var/tmp' : tmpdir();

/** Other processes may use the same folder. It is checked at the start, rather than by the first query that spills. */
export async function tempDirOf({ tempDir = DEFAULT_TEMP_DIR }: { readonly tempDir?: string }): Promise<string> {
  try {
    await mkdir(tempDir, { recursive: true });
    await access(tempDir, constants.W_OK);
    return tempDir;
  } catch (cause) {
    throw new Error(`Cannot write to the folder '${tempDir}' (see --temp-dir): ${(cause as Error).message}`, { cause });
  }
}
