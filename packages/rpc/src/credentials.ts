// Nodes talk TLS 1.3 with a pre-shared key that is derived from the cluster's token. Each side proves that it has the
// key without sending it, and no certificate has to be made, handed out or renewed.
import { hkdfSync } from 'node:crypto';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { connect } from 'node:tls';
import grpc from '@grpc/grpc-js';

const IDENTITY = 'quern-node';
const KEY_BYTES = 32;
const HANDSHAKE_TIMEOUT_MS = 10_000;
/** A pre-shared key goes with the suites that hash with SHA-256, of which this is the fastest. */
const PROTOCOL = { minVersion: 'TLSv1.3', ciphers: 'TLS_AES_128_GCM_SHA256' } as const;
/** The alerts with which OpenSSL answers a proof that was made with another key. */
const WRONG_KEY = /^ERR_SSL_.*ALERT_(DECRYPT_ERROR|ILLEGAL_PARAMETER)$/;

const keyOf = (token: string): Buffer => Buffer.from(hkdfSync('sha256', token, '', IDENTITY, KEY_BYTES));

/** With no certificate to fall back on, a handshake can succeed only by the key. */
export class ListenerCredentials extends grpc.ServerCredentials {
  constructor(token: string) {
    const key = keyOf(token);
    super({ ...PROTOCOL, handshakeTimeout: HANDSHAKE_TIMEOUT_MS, pskCallback: () => key }, PROTOCOL);
  }

  _equals(other: grpc.ServerCredentials): boolean {
    return other === this;
  }
}

/** For one call. */
export class CallerCredentials extends grpc.ChannelCredentials {
  /** Whether the other node has another key. gRPC reports that as it does an outage. */
  wasRefused = false;
  private readonly key: Buffer;

  constructor(token: string) {
    super();
    this.key = keyOf(token);
  }

  _isSecure(): boolean {
    return true;
  }

  _equals(other: grpc.ChannelCredentials): boolean {
    return other === this;
  }

  _createSecureConnector(): grpc.experimental.SecureConnector {
    const closing = new AbortController();
    return {
      connect: async (socket) => ({ socket: await this.handshake(socket, closing.signal), secure: true }),
      waitForReady: async () => {},
      getCallCredentials: () => grpc.CallCredentials.createEmpty(),
      destroy: () => closing.abort(),
    };
  }

  private async handshake(plain: Socket, closing: AbortSignal): Promise<Socket> {
    const socket = connect({
      ...PROTOCOL,
      socket: plain,
      ALPNProtocols: ['h2'],
      pskCallback: () => ({ psk: this.key, identity: IDENTITY }),
      // A server that passes over the key and shows a certificate is no node, whoever signed it.
      ca: [],
      rejectUnauthorized: true,
    });
    socket.on('error', ({ code = '' }: NodeJS.ErrnoException) => {
      this.wasRefused ||= WRONG_KEY.test(code);
    });
    const timer = setTimeout(() => socket.destroy(new Error('The TLS handshake timed out')), HANDSHAKE_TIMEOUT_MS);
    await once(socket, 'secureConnect', { signal: closing }).finally(() => clearTimeout(timer));
    return socket;
  }
}
