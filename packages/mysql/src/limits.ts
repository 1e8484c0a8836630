export interface Limits {
  /** The largest command, or packet of an uploaded file, that a client may send. */
  readonly packetBytes: number;
  /** The memory of all long packets that are on their way in. At least `packetBytes`. */
  readonly receivingBytes: number;
  /** The memory of all parameters that have been sent in pieces, for statements that have yet to run. */
  readonly longDataBytes: number;
  /** Each open cursor has a file. */
  readonly cursors: number;
  /** The size of those files together. */
  readonly cursorBytes: number;
  /** Those that have logged in. One more is taken from an administrator, and as many again may be logging in. */
  readonly connections: number;
  /** How long a client has to log in, and to hang up after an error that ends its connection. */
  readonly handshakeTimeoutMs: number;
}

export const DEFAULT_LIMITS: Limits = {
  packetBytes: 64 * 1024 * 1024,
  receivingBytes: 256 * 1024 * 1024,
  longDataBytes: 256 * 1024 * 1024,
  cursors: 2000,
  cursorBytes: 4 * 1024 * 1024 * 1024,
  connections: 2000,
  handshakeTimeoutMs: 10_000,
};

/** The largest packet from a client that has not logged in. */
export const LOGIN_PACKET_BYTES = 64 * 1024;
