// An HTTP client that, unlike fetch, sends any header and shows a response that breaks off.
import { once } from 'node:events';
import { type IncomingMessage, request as plainRequest } from 'node:http';
import { type RequestOptions, request as secureRequest } from 'node:https';

export interface Answer {
  readonly status: number | undefined;
  readonly headers: IncomingMessage['headers'];
  readonly bytes: Buffer;
  readonly text: string;
  readonly isComplete: boolean;
}

/** The caller ends it. It is HTTPS where the options have a `ca`. */
export function openRequest(port: number, path: string, options: RequestOptions = {}) {
  const request = options.ca ? secureRequest : plainRequest;
  return request({ host: '127.0.0.1', port, path, method: 'POST', agent: false, ...options }).on('error', () => {});
}

export async function answerTo(request: ReturnType<typeof openRequest>): Promise<Answer> {
  const [response]: IncomingMessage[] = await once(request, 'response');
  const pieces: Buffer[] = [];
  await new Promise((resolve) => response.on('data', (piece) => pieces.push(piece)).on('close', resolve));
  const bytes = Buffer.concat(pieces);
  const { statusCode: status, headers, complete: isComplete } = response;
  return { status, headers, bytes, text: bytes.toString(), isComplete };
}

export const post = (port: number, path: string, body: string | Buffer, options?: RequestOptions): Promise<Answer> =>
  answerTo(openRequest(port, path, options).end(body));

export const get = (port: number, path: string, options?: RequestOptions): Promise<Answer> =>
  answerTo(openRequest(port, path, { method: 'GET', ...options }).end());
