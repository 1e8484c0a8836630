export type * from './handler.ts';
export { DEFAULT_LIMITS, type Limits } from './limits.ts';
export { listen, type MysqlServer } from './server.ts';
export type { ServerTls } from './tls.ts';
