export { ChunkReceiver, ChunkSender, type SentCounts } from './channel.ts';
export { rawBytesOf } from './chunk-codec.ts';
export type { Heartbeat__Output as Heartbeat } from './generated/quern/Heartbeat.ts';
export type { Task__Output as Task } from './generated/quern/Task.ts';
export { type Connection, HEARTBEAT_MS, Link, type LinkListener, type ReceivedFrame } from './link.ts';
export { dial, isRefusal, type Listener, listen, type Member } from './transport.ts';
