import { StepContext } from '../pipeline/step.ts';

/** The memory and files of one part of a step's work at a time. What they count is counted for the step. */
export class Workspace {
  private readonly owner: StepContext;
  private current: StepContext | undefined;

  constructor(owner: StepContext) {
    this.owner = owner;
    owner.onRelease(() => this.clear());
  }

  /** Frees all that the last part took. */
  renew(): StepContext {
    const { runtime, settings, memory, profile } = this.owner;
    this.clear();
    this.current = new StepContext(runtime, settings, memory);
    this.current.profile.counters = profile.counters;
    return this.current;
  }

  clear(): void {
    this.current?.release();
    this.current = undefined;
  }
}
