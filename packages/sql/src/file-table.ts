// A file where a table can be.
import type { FileOptions } from '@quern/core';
import { FILE_OPTIONS } from './file-options.ts';
import { type OptionParsers, parseBoolean, parseOptionList } from './option-list.ts';
import type { FileTable } from './query-ast.ts';
import type { Tokens } from './tokens.ts';

const TABLE_OPTIONS: OptionParsers<FileOptions> = {
  ...FILE_OPTIONS,
  all_text: (tokens) => ({ allText: parseBoolean(tokens) }),
};

function parsePath(tokens: Tokens): FileTable {
  const local = tokens.accept('LOCAL');
  return { kind: 'file', local, path: tokens.string(), options: {} };
}

/** `[LOCAL] 'path'` or `file([LOCAL] 'path', name = value, ...)`, if one comes next. */
export function parseFileTable(tokens: Tokens): FileTable | undefined {
  if (tokens.isKind('string') || (tokens.is('LOCAL') && tokens.peek().kind === 'string')) return parsePath(tokens);
  if (!tokens.is('FILE') || tokens.peek().key !== '(') return undefined;
  tokens.take();
  return tokens.parenthesized(() => ({
    ...parsePath(tokens),
    options: tokens.accept(',') ? parseOptionList(tokens, TABLE_OPTIONS) : {},
  }));
}
