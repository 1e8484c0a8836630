// Finds the statements in the editor's text, since a request takes only one.
import type { ServerError } from '../server/server.ts';

export interface Span {
  readonly from: number;
  readonly to: number;
}

export interface Statement extends Span {
  readonly sql: string;
}

/** A comment that the server skips, or else any other piece, within which a semicolon ends nothing. */
const PIECE =
  /(#.*|--(?=\s|$).*|\/\*(?!M?!)[\s\S]*?\*\/)|\/\*[\s\S]*?\*\/|'(?:[^'\\]+|\\[\s\S]?)*'?|"(?:[^"\\]+|\\[\s\S]?)*"?|`[^`]*`?|\w+|\S/g;

/** `offset` is where the text starts in the editor. */
export function statementsIn(text: string, offset: number): Statement[] {
  const spans: Span[] = [];
  let open: Span | undefined;
  for (const { 0: piece, 1: comment, index } of text.matchAll(PIECE)) {
    if (comment) continue;
    if (piece === ';' && open) spans.push(open);
    open = piece === ';' ? undefined : { from: open?.from ?? index, to: index + piece.length };
  }
  if (open) spans.push(open);
  return spans.map(({ from, to }) => ({ sql: text.slice(from, to), from: from + offset, to: to + offset }));
}

export function databaseUsedBy({ sql }: Statement): string | undefined {
  const [, quoted, plain] = /^use(?:\s*`((?:[^`]|``)+)`|\s+([^\s`]+))$/i.exec(sql) ?? [];
  return quoted?.replaceAll('``', '`') ?? plain;
}

function placeOfSyntaxError(sql: string, near: string, line: number): Span | undefined {
  if (near === '') return { from: sql.search(/(\w+|\S)$/), to: sql.length };
  const lineStart = sql.split('\n', line - 1).reduce((length, text) => length + text.length + 1, 0);
  // The quotation runs to the statement's end, unless it was cut short.
  const from = sql.endsWith(near)
    ? sql.length - near.length
    : sql.indexOf(near.replace(/(<secret>|\uFFFD)$/, ''), lineStart);
  return from < 0 ? undefined : { from, to: from + (/^(\w+|\S)/.exec(near)?.[0].length ?? 1) };
}

/** The first name that the message quotes, with or without its qualifier. */
function placeOfName(sql: string, message: string): Span | undefined {
  const name = /(?<!\w)'([^']+)'/.exec(message)?.[1].toLowerCase() ?? '';
  const pieces = [...sql.matchAll(PIECE)];
  const found = pieces.find(([piece]) =>
    [name, name.split('.').at(-1)].includes(piece.replaceAll('`', '').toLowerCase()),
  );
  return found && { from: found.index, to: found.index + found[0].length };
}

/** The whole statement, where the message points at no part of it. */
export function placeOf({ message }: ServerError, statement: Statement): Span {
  const { sql, from } = statement;
  const syntax = / near '([\s\S]*)' at line (\d+)$/.exec(message);
  const place = syntax ? placeOfSyntaxError(sql, syntax[1], Number(syntax[2])) : placeOfName(sql, message);
  return place ? { from: from + place.from, to: from + place.to } : statement;
}
