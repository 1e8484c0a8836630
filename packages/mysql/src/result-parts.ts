// What comes before and after a result's rows, in the form that the client asked for.
import type { Channel } from './channel.ts';
import { writeColumnDefinition } from './column-definition.ts';
import type { ClientSession, ColumnDefinition } from './handler.ts';
import { CAPABILITY, MARKER, STATUS } from './protocol.ts';

/** A client that has logged in. */
export interface Peer {
  readonly channel: Channel;
  readonly capabilities: number;
  readonly packetLimitBytes: number;
  readonly session: ClientSession;
}

export function writeEnd({ channel, capabilities, session }: Peer, flags = 0): void {
  if (capabilities & CAPABILITY.deprecateEof) channel.writeOk(session, {}, flags, MARKER.eof);
  else channel.writeEof(session, flags);
}

/** For a cursor, the end of the columns is the end of the answer. */
export function writeColumns(peer: Peer, columns: readonly ColumnDefinition[], isCursor = false): void {
  const { channel, capabilities, session } = peer;
  for (const column of columns) writeColumnDefinition(channel.writer, column, session.isLatin1).end();
  if (isCursor) writeEnd(peer, STATUS.cursorExists);
  else if (!(capabilities & CAPABILITY.deprecateEof)) channel.writeEof(session);
}
