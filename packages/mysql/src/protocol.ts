// The numbers of MySQL's client/server protocol that more than one file needs.

/** A packet travels as frames, each after three bytes of length and a sequence number. A short frame ends it. */
export const FRAME_HEADER_BYTES = 4;
export const MAX_FRAME_BYTES = 0xff_ffff;

/** The first byte of a packet from the server. */
export const MARKER = { ok: 0x00, moreAuthData: 0x01, localFile: 0xfb, eof: 0xfe, authSwitch: 0xfe, error: 0xff };

export const CAPABILITY = {
  longPassword: 1 << 0,
  foundRows: 1 << 1,
  longFlag: 1 << 2,
  connectWithDatabase: 1 << 3,
  localFiles: 1 << 7,
  protocol41: 1 << 9,
  transactions: 1 << 13,
  secureConnection: 1 << 15,
  multiResults: 1 << 17,
  pluginAuth: 1 << 19,
  /** No change is ever reported, but without this some drivers take the length before an OK's info for its text. */
  sessionTrack: 1 << 23,
  deprecateEof: 1 << 24,
};

export const STATUS_IN_TRANSACTION = 1;
export const STATUS_AUTOCOMMIT = 2;
