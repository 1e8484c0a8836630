// Drives a job's steps. A pipeline has one stage, and one more after each sort.
import type { StepProfile } from '@quern/core';
import type { Job } from '../threads/job.ts';
import type { Batch } from './batch.ts';
import type { Source, Step, StepContext } from './step.ts';
import { Stopwatch } from './stopwatch.ts';

interface Stage {
  readonly source: Source;
  readonly steps: Step[];
  /** The source's, then each step's. */
  readonly profiles: StepProfile[];
  /** What the source gives, then what each step passes on. */
  readonly batches: Batch[];
  /** Steps that have more to give for the batch that they took, the furthest from the source last. */
  readonly unfinished: { readonly index: number; readonly resume: () => void }[];
  /** The index after the last step that needs no more rows, or 0. Later steps must still finish what they have taken. */
  satisfiedUpTo: number;
  /** Its steps may catch up once it has both read and waited since they last did, so that the source gets its turn. */
  hasRead: boolean;
  hasWaited: boolean;
}

/** What a step is built from. */
export interface Place {
  readonly batch: Batch;
  /** The step that will be added after it. */
  readonly next: Step;
  readonly enough: () => void;
  /** Has `resume` called once the later steps are done with what they are given next, and there is room for more. */
  readonly resumeLater: (resume: () => void) => void;
}

/** Has the steps called in order, each once the later ones are done with what the one before gave. */
function callInTurn({ steps, unfinished }: Stage, method: 'drain' | 'catchUp'): void {
  for (let index = steps.length; index > 0; index--) {
    const step = steps[index - 1];
    if (step[method]) unfinished.push({ index, resume: () => step[method]?.() });
  }
}

export class Pipeline {
  private readonly job: Job;
  /** Set where a step records what it sees for other jobs, so that it must see all rows. */
  readsToEnd = false;
  private readonly stages: Stage[] = [];
  private readonly stopwatch: Stopwatch | undefined;

  constructor(job: Job, context: StepContext, source: Source) {
    this.job = job;
    this.stopwatch = context.settings.profile ? new Stopwatch() : undefined;
    this.beginStage(context, source);
  }

  beginStage({ profile }: StepContext, source: Source): void {
    this.stages.push({
      source,
      steps: [],
      profiles: [profile],
      batches: [source.batch],
      unfinished: [],
      satisfiedUpTo: 0,
      hasRead: false,
      hasWaited: false,
    });
  }

  add<S extends Step>(context: StepContext, build: (place: Place) => S): S {
    const stage = this.stages[this.stages.length - 1];
    const following = stage.steps.length + 1;
    const enough = (): void => {
      if (!this.readsToEnd) stage.satisfiedUpTo = Math.max(stage.satisfiedUpTo, following);
    };
    const batch = stage.batches[following - 1];
    const resumeLater = (resume: () => void): void => void stage.unfinished.push({ index: following, resume });
    const step = build({ batch, next: { push: () => this.push(stage, following) }, enough, resumeLater });
    stage.batches.push(step.passes ?? batch);
    stage.steps.push(step);
    stage.profiles.push(context.profile);
    return step;
  }

  async run(): Promise<void> {
    const { job, stopwatch } = this;
    for (const stage of this.stages) {
      const { steps, profiles } = stage;
      let goesOn = true;
      while (goesOn) goesOn = (await this.pump(stage, stage.source)) ?? false;
      callInTurn(stage, 'drain');
      goesOn = stage.unfinished.length > 0;
      while (goesOn) goesOn = (await this.pump(stage, { batch: stage.source.batch, next: () => false })) ?? false;
      if (job.stopped) return;
      const last = steps[steps.length - 1];
      await (stopwatch ? stopwatch.time(profiles[steps.length], () => last.finish?.()) : last.finish?.());
    }
  }

  /** Passes batches through a stage until it ends or must wait. The promise tells whether to go on. */
  private pump(stage: Stage, source: Source): Promise<boolean> | undefined {
    const { job, stopwatch } = this;
    const { profiles, unfinished } = stage;
    const next = (): boolean | Promise<boolean> => source.next();
    const proceed = (): true | Promise<boolean> => {
      job.noteExecuting();
      if (source.batch.count > 0) this.push(stage, 0);
      return !job.mustWait() || this.wait(stage);
    };
    job.noteExecuting();
    while (!job.stopped) {
      const step = unfinished.pop();
      if (step) {
        if (step.index < stage.satisfiedUpTo) continue;
        if (stopwatch) stopwatch.time(profiles[step.index], step.resume);
        else step.resume();
        if (job.mustWait()) return this.wait(stage);
        continue;
      }
      if (stage.satisfiedUpTo > 0) break;
      if (stage.hasWaited && stage.hasRead) {
        stage.hasWaited = stage.hasRead = false;
        callInTurn(stage, 'catchUp');
        continue;
      }
      stage.hasRead = true;
      const more = stopwatch ? stopwatch.time(profiles[0], next) : next();
      if (more === false) break;
      const outcome = more === true ? proceed() : more.then((arrived) => arrived && proceed());
      if (outcome !== true) return outcome;
    }
    return undefined;
  }

  private async wait(stage: Stage): Promise<boolean> {
    await this.job.wait();
    stage.steps[stage.steps.length - 1].idle?.();
    stage.hasWaited = true;
    return true;
  }

  private push({ batches, steps, profiles }: Stage, index: number): void {
    profiles[index].rows += batches[index].count;
    if (this.stopwatch) this.stopwatch.time(profiles[index + 1], steps[index].push.bind(steps[index]));
    else steps[index].push();
  }
}
