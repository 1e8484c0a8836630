export type { Cluster, NodeStatus } from './cluster.ts';
export { standBy } from './leadership.ts';
export { localCluster } from './local-cluster.ts';
export type { RemoteCluster } from './remote-cluster.ts';

/** A server in one process starts without gRPC, Arrow and LZ4. */
export const loadRemoteCluster = () => import('./remote-cluster.ts');
