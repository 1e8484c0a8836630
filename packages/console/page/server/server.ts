// The HTTP port, as one account. The password is kept here alone, and goes when the page does.

export type Parameters = Readonly<Record<string, string | undefined>>;

export class ServerError extends Error {
  readonly code: number;

  constructor({ code, message }: { code: number; message: string }) {
    super(message);
    this.code = code;
  }
}

const unreachable = (): Error => new Error('Cannot reach the server');

/** A server that is starting, or a proxy, answers in plain text. */
function errorOf(status: number, body: string): Error {
  if (body.startsWith('{"error":')) return new ServerError(JSON.parse(body).error);
  return new Error(`The server answered with status ${status}: ${body.slice(0, 200)}`);
}

function addressOf(path: string, parameters: Parameters): string {
  const given = Object.entries(parameters).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]));
  return `${path}?${new URLSearchParams(given)}`;
}

export const quoteName = (name: string): string => `\`${name.replaceAll('`', '``')}\``;

export class Server {
  readonly user: string;
  private readonly authorization: string;

  constructor(user: string, password: string) {
    this.user = user;
    this.authorization = `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(`${user}:${password}`)))}`;
  }

  async request(path: string, parameters: Parameters, init: RequestInit = {}): Promise<Response> {
    // With credentials, the browser would answer a refusal with its own login prompt, and remember what is typed.
    const options: RequestInit = { ...init, credentials: 'omit', headers: { authorization: this.authorization } };
    const response = await fetch(addressOf(path, parameters), options).catch(() => Promise.reject(unreachable()));
    if (!response.ok) throw errorOf(response.status, await response.text());
    return response;
  }

  async get<Answer>(path: string, parameters: Parameters = {}, signal?: AbortSignal): Promise<Answer> {
    return (await this.request(path, parameters, { signal })).json();
  }

  query(sql: string, parameters: Parameters = {}, signal?: AbortSignal): Promise<Response> {
    return this.request('query', parameters, { method: 'POST', body: sql, signal });
  }

  async rows<Row>(sql: string, database?: string, signal?: AbortSignal): Promise<Row[]> {
    return (await (await this.query(sql, { database }, signal)).json()).rows;
  }

  /** Only XMLHttpRequest tells how much of a body has gone. */
  load<Answer>(file: File, parameters: Parameters, onSent: (bytes: number) => void, signal: AbortSignal) {
    return new Promise<Answer>((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open('POST', addressOf('load', { ...parameters, name: file.name }));
      request.setRequestHeader('authorization', this.authorization);
      // The name tells the format. A browser's guess at the type may be wrong, and would override it.
      request.setRequestHeader('content-type', 'application/octet-stream');
      request.upload.onprogress = ({ loaded }) => onSent(loaded);
      request.onload = () => {
        if (request.status === 200) resolve(JSON.parse(request.responseText));
        else reject(errorOf(request.status, request.responseText));
      };
      request.onerror = () => reject(unreachable());
      request.onabort = () => reject(new Error('The load was cancelled'));
      signal.addEventListener('abort', () => request.abort());
      request.send(file);
    });
  }
}
