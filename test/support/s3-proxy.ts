// Stands between nodes and an S3 emulator on loopback, and loses or spoils what a test tells it to.
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { Choices } from '../random/choices.ts';
import { s3Variables } from './s3.ts';

/** The first three never reach the store. `lostReply` and `cutBody` take effect there. */
const PASSING_FAULTS = ['lostRequest', 'busy', 'conflict', 'lostReply', 'cutBody'] as const;
export type S3Fault = (typeof PASSING_FAULTS)[number] | 'stall' | 'denied' | 'ignoredCondition';

export interface S3Request {
  readonly method: string;
  /** With the bucket, and without the query. */
  readonly path: string;
  readonly query: URLSearchParams;
  readonly isConditional: boolean;
}

export interface S3Proxy {
  readonly variables: Record<string, string>;
  readonly requests: S3Request[];
  /** The ids of the multipart uploads that were begun, and neither completed nor aborted. */
  readonly openUploads: Set<string>;
  faultOf: (request: S3Request) => S3Fault | undefined;
  close(): Promise<void>;
}

const REFUSALS: Partial<Record<S3Fault, readonly [status: number, code: string]>> = {
  busy: [503, 'SlowDown'],
  conflict: [409, 'ConditionalRequestConflict'],
  denied: [403, 'InvalidAccessKeyId'],
};

/** Gives the faults to the next requests that match, one each. */
export function inTurn(faults: readonly S3Fault[], matches = (_: S3Request) => true): S3Proxy['faultOf'] {
  const left = [...faults];
  return (request) => (matches(request) ? left.shift() : undefined);
}

/** Gives that share of requests a fault that a retry gets past. */
export function randomFaults(choices: Choices, share: number): S3Proxy['faultOf'] {
  return () => PASSING_FAULTS[Math.floor((choices.next() / share) * PASSING_FAULTS.length)];
}

export async function startS3Proxy(endpoint: string): Promise<S3Proxy> {
  async function relay(incoming: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { method = '', headers } = incoming;
    const { pathname: path, search, searchParams: query } = new URL(incoming.url ?? '', endpoint);
    const body = await buffer(incoming);
    const seen = { method, path, query, isConditional: 'if-none-match' in headers };
    proxy.requests.push(seen);
    const fault = proxy.faultOf(seen);
    const refusal = fault && REFUSALS[fault];
    if (refusal) return response.writeHead(refusal[0]).end(`<Error><Code>${refusal[1]}</Code></Error>`);
    if (fault === 'stall') return;
    if (fault === 'lostRequest') return response.destroy();
    if (fault === 'ignoredCondition') delete headers['if-none-match'];

    const outgoing = request(endpoint + path + search, { method, headers }).end(body);
    const [answer]: IncomingMessage[] = await once(outgoing, 'response');
    const [status, bytes] = [answer.statusCode ?? 0, await buffer(answer)];
    const begun = query.has('uploads') && /<UploadId>(.*)<\/UploadId>/.exec(bytes.toString())?.[1];
    if (begun) proxy.openUploads.add(begun);
    if (method !== 'PUT' && status < 300) proxy.openUploads.delete(query.get('uploadId') ?? '');
    if (fault === 'lostReply' || (fault === 'cutBody' && bytes.length === 0)) return response.destroy();
    response.writeHead(status, answer.headers);
    if (fault !== 'cutBody') return response.end(bytes);
    return response.write(bytes.subarray(0, bytes.length >> 1), () => response.destroy());
  }

  const server = createServer((incoming, response) => relay(incoming, response).catch(() => response.destroy()));
  await once(server.listen({ host: '127.0.0.1', port: 0 }), 'listening');
  const proxy: S3Proxy = {
    variables: s3Variables(`http://127.0.0.1:${(server.address() as AddressInfo).port}`),
    requests: [],
    openUploads: new Set(),
    faultOf: () => undefined,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
  return proxy;
}
