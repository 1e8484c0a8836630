import assert from 'node:assert';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { QuernError } from '@quern/core';
import type { Client } from '@quern/mysql';
import { type FastifyError, type FastifyReply, type FastifyRequest, fastify } from 'fastify';
import { metricsOf } from '../metrics/metrics.ts';
import type { Services } from '../statements/context.ts';
import { HttpError } from './errors.ts';
import type { HttpService } from './http-service.ts';
import { HttpSession, type HttpStatement } from './http-session.ts';
import { type HttpAccess, logIn } from './login.ts';
import { refuseOtherSites } from './other-sites.ts';
import { sendError } from './response-body.ts';
import { loadStatement, queryStatement } from './statements.ts';

const MAX_STATEMENT_BYTES = 16 * 1024 * 1024;
const STATEMENT_ARRIVAL_MS = 30_000;
/** Above those of the MySQL protocol, which has 32 bits for them. */
const FIRST_CONNECTION_ID = 5_000_000_001;

function refusalOf(error: FastifyError | QuernError): QuernError {
  if (error instanceof QuernError || !error.statusCode || error.statusCode >= 500) return QuernError.from(error);
  return error.code === 'FST_ERR_CTP_BODY_TOO_LARGE'
    ? new HttpError(
        413,
        'packetTooLarge',
        `A statement can have ${MAX_STATEMENT_BYTES} bytes. Send files to POST /load`,
      )
    : new HttpError(error.statusCode, 'badArguments', error.message);
}

function refuse(error: FastifyError | QuernError, _request: FastifyRequest, reply: FastifyReply): void {
  sendError(reply.hijack().raw, refusalOf(error));
}

export async function buildRoutes(
  services: Services,
  access: HttpAccess,
  service: HttpService,
): Promise<RequestListener> {
  const clients = new WeakMap<IncomingMessage, Client>();
  let nextConnectionId = FIRST_CONNECTION_ID;

  /** Before the body is read, so that a stranger can't make the server hold one. */
  async function admit({ raw }: FastifyRequest): Promise<void> {
    if (raw.httpVersion === '1.0') {
      throw new HttpError(505, 'notSupported', 'Use HTTP/1.1: in 1.0 a result that breaks off would look whole');
    }
    const login = await logIn(raw, access, services);
    clients.set(raw, { ...login, connectionId: nextConnectionId++ });
  }

  function answer(request: IncomingMessage, statement: HttpStatement, response: ServerResponse): Promise<void> {
    const client = clients.get(request);
    assert(client);
    response.setHeader('quern-connection-id', client.connectionId);
    return service
      .whileConnected(request.socket, async (signal) => {
        const session = new HttpSession(services, client, statement, response);
        await session.answer(signal).finally(() => session.close());
      })
      .catch((error) => sendError(response, QuernError.from(error)));
  }

  const app = fastify({ frameworkErrors: refuse, bodyLimit: MAX_STATEMENT_BYTES });
  app.setErrorHandler(refuse).removeAllContentTypeParsers();
  app.addHook('onRequest', async (request) => {
    if (request.is404) throw new HttpError(404, 'badArguments', 'There are POST /query, POST /load and GET /metrics');
  });

  app.register(async (scope) => {
    scope.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
    scope.addHook('onRequest', admit).addHook('preParsing', async ({ raw }) => {
      const timer = setTimeout(() => raw.complete || raw.destroy(), STATEMENT_ARRIVAL_MS).unref();
      raw.once('close', () => clearTimeout(timer));
    });
    scope.post<{ Body: Buffer | undefined }>('/query', ({ raw, query, body = Buffer.alloc(0) }, reply) =>
      answer(raw, queryStatement(query, body, raw), reply.hijack().raw),
    );
  });

  app.register(async (scope) => {
    scope.addContentTypeParser('*', (_request, _body, done) => done(null));
    scope.post('/load', { onRequest: admit }, ({ raw, query }, reply) =>
      answer(raw, loadStatement(query, raw), reply.hijack().raw),
    );
  });

  app.get('/metrics', async ({ raw }, reply) => {
    if (access.isLoopback) refuseOtherSites(raw, false);
    else services.accounts.rightsOf((await logIn(raw, access, services)).accountId).demand('PROCESS');
    const registry = metricsOf(services);
    return reply.type(registry.contentType).send(await registry.metrics());
  });

  await app.ready();
  return app.routing;
}
