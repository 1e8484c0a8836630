// Binding and planning hold the event loop, and with it every other client. The limits on a statement's parts can't
// bound their products, so the processor time of one uninterrupted stretch is bounded too.
import { QuernError } from '@quern/core';

export const MAX_PLANNING_MS = 3000;
/** A statement of fewer steps is an ordinary one on a slow machine, and has this long instead. */
const ORDINARY = { steps: 1_000_000, maxMs: 15_000 };
/** A small statement ends before the first look at the clock. */
const STEPS_PER_CHECK = 1024;

interface Stretch {
  readonly startMs: number;
  /** Of the long strings that have been computed. */
  constantBytes: number;
  steps: number;
}

let stretch: Stretch | undefined;
let stepsLeft = STEPS_PER_CHECK;

/** Unlike the time of day, it stands still while the process is paused or waits for a core. */
function processorMs(): number {
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1000;
}

function endStretch(): void {
  stretch = undefined;
}

function currentStretch(): Stretch {
  if (stretch) return stretch;
  // A tick that a microtask queues runs after all other microtasks, so an await that waits for nothing ends no stretch.
  queueMicrotask(() => process.nextTick(endStretch));
  stretch = { startMs: processorMs(), constantBytes: 0, steps: 0 };
  return stretch;
}

export const constantBytesSoFar = (): number => stretch?.constantBytes ?? 0;

export function countConstantBytes(count: number): void {
  currentStretch().constantBytes += count;
  countSteps(count);
}

/** To be called from whatever a large statement repeats. A step is about a microsecond. */
export function countSteps(count = 1): void {
  stepsLeft -= count;
  if (stepsLeft > 0) return;
  const current = currentStretch();
  current.steps += STEPS_PER_CHECK - stepsLeft;
  stepsLeft = STEPS_PER_CHECK;
  const limitMs = current.steps < ORDINARY.steps ? ORDINARY.maxMs : MAX_PLANNING_MS;
  if (processorMs() - current.startMs <= limitMs) return;
  // Until the binder is left, every step fails: folding takes an error for the constant's own, and goes on.
  stepsLeft = 0;
  queueMicrotask(endStretch);
  const limit = `the limit is ${limitMs / 1000} seconds`;
  throw new QuernError('tooMuchWork', `The statement takes too long to plan: ${limit}. Split it into smaller ones`);
}
