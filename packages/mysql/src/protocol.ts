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
  multiStatements: 1 << 16,
  multiResults: 1 << 17,
  preparedMultiResults: 1 << 18,
  pluginAuth: 1 << 19,
  /** Only a change of database is reported. */
  sessionTrack: 1 << 23,
  deprecateEof: 1 << 24,
};

export const STATUS = {
  inTransaction: 1,
  autocommit: 2,
  moreResults: 8,
  cursorExists: 64,
  lastRowSent: 128,
  stateChanged: 1 << 14,
};

/** The first byte of a packet from the client. */
export const COMMAND = {
  quit: 0x01,
  initDatabase: 0x02,
  query: 0x03,
  fieldList: 0x04,
  statistics: 0x09,
  processInfo: 0x0a,
  kill: 0x0c,
  ping: 0x0e,
  changeUser: 0x11,
  prepare: 0x16,
  execute: 0x17,
  sendLongData: 0x18,
  closeStatement: 0x19,
  resetStatement: 0x1a,
  setOption: 0x1b,
  fetch: 0x1c,
  resetConnection: 0x1f,
};

export const FIELD_TYPE = {
  oldDecimal: 0,
  tiny: 1,
  short: 2,
  long: 3,
  float: 4,
  double: 5,
  null: 6,
  timestamp: 7,
  longLong: 8,
  int24: 9,
  date: 10,
  time: 11,
  datetime: 12,
  year: 13,
  varchar: 15,
  bit: 16,
  json: 245,
  decimal: 246,
  enum: 247,
  set: 248,
  tinyBlob: 249,
  mediumBlob: 250,
  longBlob: 251,
  blob: 252,
  varString: 253,
  string: 254,
  geometry: 255,
};

/** The size of each type of integer in the binary protocol. */
export const INTEGER_BYTES: ReadonlyMap<number, number> = new Map([
  [FIELD_TYPE.tiny, 1],
  [FIELD_TYPE.short, 2],
  [FIELD_TYPE.year, 2],
  [FIELD_TYPE.int24, 4],
  [FIELD_TYPE.long, 4],
  [FIELD_TYPE.longLong, 8],
]);

/** In place of a text's length. */
export const NULL_CELL = 0xfb;
