export { type TaskRunner, withLogging } from './task-runner.ts';

/** A server in one process starts without gRPC, Arrow and LZ4. */
export const loadRemoteWorker = () => import('./remote-worker.ts');
