import { type FileOptions, type FormatName, impliedByName, needsConversion, notSupported } from '@quern/core';

/** With no FORMAT or FIELDS clause the extension decides. Only CSV and TSV have a header or quotes to speak of. */
function formatOf(
  path: string,
  { format, clauses = {}, delimiter, quote, header }: FileOptions,
): FormatName | undefined {
  if (format || (clauses.fieldTerminator ?? clauses.enclosure ?? clauses.escape) !== undefined) return format;
  return impliedByName(path).format ?? ((delimiter ?? quote ?? header) === undefined ? undefined : 'csv');
}

/** The options for one file. One that its format would ignore is refused. */
export function optionsFor(path: string, options: FileOptions): FileOptions {
  const archive = /\.(bz2|xz|lz4|zip|tar|tgz|7z)(\.gz|\.zst)?$/i.exec(path);
  if (archive) throw notSupported(`${archive[0]} files such as '${path}': it unpacks .gz and .zst`);
  const format = formatOf(path, options);
  const ofDelimitedText = {
    'FIELDS or LINES': options.clauses,
    'IGNORE n LINES or skip_lines': options.skipLines || undefined,
    delimiter: options.delimiter,
    quote: options.quote,
    header: options.header,
    footer: options.footer,
    keep_empty_rows: options.keepEmptyRows,
    null_text: options.nullText,
    decimal_separator: options.decimalSeparator,
  };
  const ofText = {
    'a character set': needsConversion(options.characterSet) || undefined,
    date_order: options.dateOrder,
    all_text: options.allText || undefined,
  };
  const isBinary = format === 'parquet' || format === 'arrow';
  const unusable = { ...((isBinary || format === 'jsonl') && ofDelimitedText), ...(isBinary && ofText) };
  const refused = Object.entries(unusable).find(([, value]) => value !== undefined);
  if (refused) throw notSupported(`${refused[0]} for '${path}', whose format is ${format?.toUpperCase()}`);
  return { ...options, format };
}
