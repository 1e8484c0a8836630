// Long work of one step, cut up so that other jobs take their turns and a stopped job ends soon.
import { setImmediate } from 'node:timers/promises';

export interface Pacer {
  readonly stopped: boolean;
  /** The pipeline waits for the work before it goes on. */
  defer(work: Promise<void>): void;
}

/** Gives way wherever the work yields. It is left unfinished if the job stops. */
export async function paced(pacer: Pacer, work: Iterable<unknown>): Promise<void> {
  for (const _ of work) {
    await setImmediate();
    if (pacer.stopped) return;
  }
}
