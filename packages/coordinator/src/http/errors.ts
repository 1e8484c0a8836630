import { type ErrorKind, QuernError } from '@quern/core';

/** A request that is refused for what HTTP alone can get wrong. */
export class HttpError extends QuernError {
  readonly status: number;

  constructor(status: number, kind: ErrorKind, message: string) {
    super(kind, message);
    this.status = status;
  }
}

export const clientGone = (): QuernError => new QuernError('network', 'The client has gone');

/** By MySQL's code, which several kinds of error share. Any other is the statement's fault, and gets 400. */
const CODES_BY_STATUS = {
  401: [1045, 3118],
  403: [1044, 1095, 1142, 1227, 1290, 3159],
  404: [1049, 1146],
  408: [1159],
  409: [1062, 1213],
  500: [1021, 1026, 1105],
  503: [1037, 1040, 1053, 1158],
  504: [3024],
};

export function statusOf(error: QuernError): number {
  if (error instanceof HttpError) return error.status;
  return Number(Object.entries(CODES_BY_STATUS).find(([, codes]) => codes.includes(error.code))?.[0] ?? 400);
}

export const errorLine = ({ code, sqlState, message }: QuernError): string =>
  `${JSON.stringify({ error: { code, sql_state: sqlState, message } })}\n`;
