// The entry point of an engine thread.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { QuernError } from '@quern/core';
import { checkBetweenCalls } from '@quern/functions';
import { ColumnCache, openSegmentStore, storeUser } from '@quern/storage';
import { Heap, Runtime } from '@quern/wasm';
import { buildPipeline } from '../pipeline/build.ts';
import { Job, type ThreadResources } from './job.ts';
import type { ThreadSetUp, ToThread } from './messages.ts';
import { Turns } from './turns.ts';

function serve(port: MessagePort, setUp: ThreadSetUp): void {
  const runtime = new Runtime(new Heap(setUp.heap));
  const store = openSegmentStore(setUp.store);
  const cache = new ColumnCache(setUp.cache, runtime, store);
  const post: ThreadResources['post'] = (message, transfer) => port.postMessage(message, transfer);
  const thread: ThreadResources = {
    runtime,
    store,
    cache,
    accounts: setUp.accounts,
    tempDir: setUp.tempDir,
    threads: setUp.threads,
    executing: setUp.executing,
    turns: new Turns(setUp.arrivals),
    post,
  };
  checkBetweenCalls(() => {
    if (storeUser.getStore()?.isAbandoned) throw new QuernError('interrupted', 'Query execution was interrupted');
  });
  /** Those that are running, and those whose rows other threads may read. */
  const jobs = new Map<number, Job>();

  const release = (id: number): void => {
    jobs.get(id)?.release();
    jobs.delete(id);
  };

  async function run(job: Job): Promise<void> {
    jobs.set(job.id, job);
    try {
      await storeUser.run(job, () => buildPipeline(job).run());
      if (job.order.task.settings.profile) job.profile();
      post({ kind: 'done', job: job.id, result: job.result });
    } catch (error) {
      if (error instanceof WebAssembly.RuntimeError) return post({ kind: 'trapped', job: job.id, cause: error });
      await job.abandon();
      // The main thread asks only a job that succeeded to release what it holds.
      job.result.held = undefined;
      const cause = error instanceof Error && !(error instanceof QuernError) ? error : undefined;
      post({ kind: 'failed', job: job.id, error: job.memory.explained(QuernError.from(error)).toReport(), cause });
    }
    if (!job.result.held) release(job.id);
  }

  port.on('message', (message: ToThread) => {
    switch (message.kind) {
      case 'start':
        return void run(new Job(message.job, message.order, thread));
      case 'input':
        return jobs.get(message.job)?.onInput(message.stream, message.chunk);
      case 'credit':
        return jobs.get(message.job)?.onCredit();
      case 'release':
        return release(message.job);
    }
  });
  post({ kind: 'ready' });
}

if (parentPort) serve(parentPort, workerData);
