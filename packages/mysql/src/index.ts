export { accessDenied, digestOf } from './authentication.ts';
export type * from './handler.ts';
export { DEFAULT_LIMITS, type Limits } from './limits.ts';
export { Quota } from './quota.ts';
export { listen, type MysqlServer } from './server.ts';
export { type ServerTls, TlsOffer } from './tls.ts';
