// Original file: proto/quern.proto


export interface Heartbeat {
  'status'?: (Buffer | Uint8Array | string);
  'draining'?: (boolean);
  'unreachable'?: (string)[];
  'lacksStore'?: (boolean);
}

export interface Heartbeat__Output {
  'status': (Buffer);
  'draining': (boolean);
  'unreachable': (string)[];
  'lacksStore': (boolean);
}
