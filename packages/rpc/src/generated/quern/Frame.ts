// Original file: proto/quern.proto

import type { Members as _quern_Members, Members__Output as _quern_Members__Output } from '../quern/Members.ts';
import type { Task as _quern_Task, Task__Output as _quern_Task__Output } from '../quern/Task.ts';
import type { EncodedChunk as _quern_EncodedChunk, EncodedChunk__Output as _quern_EncodedChunk__Output } from '../quern/EncodedChunk.ts';
import type { Heartbeat as _quern_Heartbeat, Heartbeat__Output as _quern_Heartbeat__Output } from '../quern/Heartbeat.ts';

export interface Frame {
  'query'?: (number | string);
  'fragment'?: (number);
  'members'?: (_quern_Members | null);
  'task'?: (_quern_Task | null);
  'cancel'?: (boolean);
  'report'?: (Buffer | Uint8Array | string);
  'failure'?: (Buffer | Uint8Array | string);
  'chunk'?: (_quern_EncodedChunk | null);
  'end'?: (boolean);
  'credit'?: (number);
  'stop'?: (boolean);
  'gap'?: (boolean);
  'heartbeat'?: (_quern_Heartbeat | null);
  'body'?: "members"|"task"|"cancel"|"report"|"failure"|"chunk"|"end"|"credit"|"stop"|"gap"|"heartbeat";
}

export interface Frame__Output {
  'query': (number);
  'fragment': (number);
  'members'?: (_quern_Members__Output | null);
  'task'?: (_quern_Task__Output | null);
  'cancel'?: (boolean);
  'report'?: (Buffer);
  'failure'?: (Buffer);
  'chunk'?: (_quern_EncodedChunk__Output | null);
  'end'?: (boolean);
  'credit'?: (number);
  'stop'?: (boolean);
  'gap'?: (boolean);
  'heartbeat'?: (_quern_Heartbeat__Output | null);
}
