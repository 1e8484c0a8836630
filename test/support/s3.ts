// An S3 emulator on loopback, in the test's own process.
import { buildApp } from 'fauxqs';

export const BUCKET = 'bucket';

export interface TestS3 {
  /** Such as `http://127.0.0.1:41234`. */
  readonly endpoint: string;
  /** The environment of a node that uses it. */
  readonly variables: Record<string, string>;
  /** The keys in `BUCKET` that begin with the prefix. */
  keys(prefix?: string): Promise<string[]>;
  get(key: string): Promise<Buffer>;
  put(key: string, contents: string | Buffer): Promise<void>;
  close(): Promise<void>;
}

export const s3Variables = (endpoint: string): Record<string, string> => ({
  AWS_ENDPOINT_URL_S3: endpoint,
  AWS_ACCESS_KEY_ID: 'dummy',
  AWS_SECRET_ACCESS_KEY: 'dummy',
  AWS_EC2_METADATA_DISABLED: 'true',
});

const urlOf = (key: string): string => `/${BUCKET}/${key.split('/').map(encodeURIComponent).join('/')}`;

/** It has one empty bucket, so `--data s3://bucket/any/prefix` works. */
export async function startTestS3(): Promise<TestS3> {
  const app = buildApp({ logger: false });
  const endpoint = await app.listen({ host: '127.0.0.1', port: 0 });
  await app.inject({ method: 'PUT', url: `/${BUCKET}` });
  return {
    endpoint,
    variables: s3Variables(endpoint),
    async keys(prefix = '') {
      const query = { 'list-type': '2', 'max-keys': '1000000', prefix };
      const { body } = await app.inject({ method: 'GET', url: `/${BUCKET}`, query });
      return Array.from(body.matchAll(/<Key>(.*?)<\/Key>/g), ([, key]) => key);
    },
    get: async (key) => (await app.inject({ method: 'GET', url: urlOf(key) })).rawPayload,
    async put(key, payload) {
      const headers = { 'content-type': 'application/octet-stream' };
      await app.inject({ method: 'PUT', url: urlOf(key), headers, payload });
    },
    async close() {
      const closing = app.close();
      app.server.closeAllConnections();
      await closing;
    },
  };
}
