import { availableParallelism, totalmem } from 'node:os';

export const MIN_MEMORY_BYTES = 64 * 1024 * 1024;
/** The rest is for the coordinator, the page cache and other programs. */
const MEMORY_SHARE = 0.6;
/** A thread has JavaScript objects, compiled code and buffers of its own. */
const MEMORY_PER_THREAD_BYTES = 128 * 2 ** 20;

export interface Resources {
  readonly memoryBytes: number;
  readonly threads: number;
}

/** What each of `workers` on this machine gets where no flag says. Node's figures heed the cgroup's limits. */
export function resourcesOf(flags: { memory?: number; threads?: number }, workers: number): Resources {
  const machineBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  const shareBytes = Math.floor((machineBytes * MEMORY_SHARE) / workers);
  const memoryBytes = flags.memory ?? Math.max(shareBytes, MIN_MEMORY_BYTES);
  const threads = Math.floor(Math.min(availableParallelism() / workers, memoryBytes / MEMORY_PER_THREAD_BYTES));
  return { memoryBytes, threads: flags.threads ?? Math.max(1, threads) };
}
