// Original file: proto/quern.proto


export interface Task {
  'plan'?: (Buffer | Uint8Array | string);
  'workers'?: (number)[];
  'ownSegments'?: (string)[];
}

export interface Task__Output {
  'plan': (Buffer);
  'workers': (number)[];
  'ownSegments': (string)[];
}
