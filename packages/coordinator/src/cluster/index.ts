export type { Cluster, NodeStatus } from './cluster.ts';
export { standBy } from './leadership.ts';
export { localCluster } from './local-cluster.ts';
export { RemoteCluster } from './remote-cluster.ts';
