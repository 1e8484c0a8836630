import { getSystemErrorMessage } from 'node:util';

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

export const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;

export function elapsedSince(startMs: number): string {
  const timeMs = performance.now() - startMs;
  return timeMs < 1000 ? `${timeMs.toFixed(timeMs < 10 ? 1 : 0)} ms` : `${(timeMs / 1000).toFixed(2)} s`;
}

/** Of a system call's failure only the cause, such as "permission denied". */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return 'syscall' in error && 'errno' in error ? getSystemErrorMessage(Number(error.errno)) : error.message;
}
