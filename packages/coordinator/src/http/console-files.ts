// The console's own files. They hold no data, so they need no login, and a link from another site may open them.
import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { PAGE_FOLDER } from '@quern/console';
import type { FastifyInstance } from 'fastify';
import { HttpError } from './errors.ts';

const ASSET_TYPES = {
  'console.js': 'text/javascript; charset=utf-8',
  'console.css': 'text/css; charset=utf-8',
  'icon.svg': 'image/svg+xml',
};

/** The editor makes a style element, which the nonce admits. */
const policyWith = (nonce: string): string =>
  `default-src 'none'; script-src 'self'; style-src 'self' 'nonce-${nonce}'; img-src 'self'; connect-src 'self'; ` +
  `base-uri 'none'; form-action 'none'; frame-ancestors 'none'`;

const read = (name: string): Promise<string> =>
  readFile(new URL(name, PAGE_FOLDER), 'utf8').catch(({ code }: NodeJS.ErrnoException) => {
    throw new HttpError(
      500,
      'internal',
      `Cannot read the console's ${name} (${code}). In a checkout, run npm run build`,
    );
  });

/** `admit` throws where the connection is unfit for typing a password. */
export function serveConsole(app: FastifyInstance, admit: (request: IncomingMessage) => void): void {
  app.get('/', async ({ raw }, reply) => {
    admit(raw);
    const nonce = randomBytes(16).toString('base64');
    const page = (await read('index.html')).replace('STYLE_NONCE', nonce);
    const headers = { 'content-security-policy': policyWith(nonce), 'referrer-policy': 'same-origin' };
    return reply.headers(headers).type('text/html; charset=utf-8').send(page);
  });
  for (const [name, type] of Object.entries(ASSET_TYPES)) {
    app.get(`/${name}`, async (_request, reply) => reply.type(type).send(await read(name)));
  }
}
