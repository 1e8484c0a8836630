// A real file system that can be filled: a tmpfs in namespaces of its own, which Linux lets any user make.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rmdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

export interface SmallDisk {
  /** Where it is for a command that `wrapper` runs. */
  readonly path: string;
  readonly wrapper: readonly string[];
  /** Where it is for this process. */
  readonly outsidePath: string;
  close(): Promise<void>;
}

export async function mountSmallDisk(sizeBytes: number): Promise<SmallDisk> {
  const path = await mkdtemp(join(tmpdir(), 'quern-disk-'));
  // The disk lasts until this shell's input closes.
  const script = `mount -t tmpfs -o size=${sizeBytes} none "$0" && echo mounted && exec cat`;
  const keeper = spawn('unshare', ['--user', '--map-root-user', '--mount', 'sh', '-c', script, path]);
  const complaint = text(keeper.stderr);
  const ended = once(keeper, 'close').finally(() => rmdir(path));
  await Promise.race([once(keeper.stdout, 'data'), ended.then(async () => Promise.reject(new Error(await complaint)))]);
  return {
    path,
    wrapper: ['nsenter', `--target=${keeper.pid}`, '--user', '--mount', '--preserve-credentials'],
    outsidePath: `/proc/${keeper.pid}/root${path}`,
    async close() {
      keeper.stdin.end();
      await ended;
    },
  };
}
