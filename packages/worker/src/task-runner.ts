import { type EngineStatus, QuernError, type QueryTask, type TaskReport } from '@quern/core';
import type { Exchange } from '@quern/engine';
import type { Logger } from 'pino';

/** The part of the engine that a worker drives. */
export interface TaskRunner {
  run(task: QueryTask, exchange: Exchange, signal: AbortSignal): Promise<TaskReport>;
  status(): EngineStatus;
}

/** Logs how each task ends. The coordinator logs each query, so only a bug needs to be louder than `debug`. */
export function withLogging(runner: TaskRunner, logger: Logger): TaskRunner {
  const unseen = new Set<string>();
  return {
    status() {
      const status = runner.status();
      return unseen.size > 0
        ? { ...status, tasks: status.tasks.filter(({ queryId }) => !unseen.has(queryId)) }
        : status;
    },
    async run(task, exchange, signal) {
      const { queryId, workerIndex } = task;
      if (task.settings.isScratch) {
        unseen.add(queryId);
        return runner.run(task, exchange, signal).finally(() => unseen.delete(queryId));
      }
      const startMs = performance.now();
      try {
        const report = await runner.run(task, exchange, signal);
        logger.debug({ queryId, workerIndex, elapsedMs: performance.now() - startMs }, 'task finished');
        return report;
      } catch (error) {
        const isBug = !signal.aborted && ['internal', 'threadCrashed'].includes(QuernError.from(error).kind);
        logger[isBug ? 'error' : 'debug']({ queryId, workerIndex, err: error }, 'task failed');
        throw error;
      }
    },
  };
}
