import type { Socket } from 'node:net';
import { createSecureContext, type SecureContext, TLSSocket } from 'node:tls';

/** What the server shows its clients, as PEM. */
export interface ServerTls {
  readonly cert: string;
  readonly key: string;
  /** Whether clients that don't ask for TLS are refused. */
  readonly isRequired: boolean;
}

/** Turns plain sockets into the server's end of TLS. */
export class TlsOffer {
  readonly isRequired: boolean;
  private readonly secureContext: SecureContext;

  constructor({ cert, key, isRequired }: ServerTls) {
    this.isRequired = isRequired;
    this.secureContext = createSecureContext({ cert, key });
  }

  accept(socket: Socket): TLSSocket {
    const secure = new TLSSocket(socket, { isServer: true, secureContext: this.secureContext });
    // Outside a tls.Server, only this event tells of a damaged record, after which input would pile up unread.
    return secure.on('_tlsError', () => secure.destroy());
  }
}
