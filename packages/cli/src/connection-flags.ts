// The flags by which a client command reaches its server.
import { flag, host, port, secretFile, text, yesOrNo } from './flag-values.ts';

export interface ConnectionFlags {
  readonly host: string;
  readonly port: number;
  readonly user: string;
  /** The file's contents. */
  readonly passwordFile?: string;
  readonly tls?: boolean;
  readonly tlsCa?: string;
}

/** Where `quern load` puts tables, and so where `quern sql` looks for them. */
export const USUAL_DATABASE = 'quern';

export const CONNECTION_FLAGS = [
  flag('--host <address>', "the server's address", host, '127.0.0.1'),
  flag('-P, --port <port>', "the server's MySQL port", port, '3307'),
  flag('-u, --user <name>', 'the account', text, 'root'),
  flag('--password-file <file>', "holds the account's password (default: a terminal asks, if need be)", secretFile),
  flag('--tls <yes|no>', 'whether to encrypt (default: beyond loopback, or if the server requires it)', yesOrNo),
  flag('--tls-ca <file>', "the PEM authority by which to verify the server's certificate and name", text),
];
