export type { Cluster, NodeStatus } from './cluster.ts';
export { localCluster } from './local-cluster.ts';
export { RemoteCluster } from './remote-cluster.ts';
