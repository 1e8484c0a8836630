// Folders named `name=value`, as Hive and Spark write them, are columns of the files in them.
import { unescape as percentDecoded } from 'node:querystring';
import { BIGINT, DATE, type FileField, type SqlType, TEXT, type Value, withNullable } from '@quern/core';
import type { FoundFile } from './found-file.ts';

export interface FolderColumns {
  readonly columns: readonly FileField[];
  /** By file, then by column. */
  readonly values: readonly (readonly Value[])[];
}

const NULL_SPELLINGS = ['__HIVE_DEFAULT_PARTITION__', 'NULL'];
const MS_PER_DAY = 86_400_000;

function readInteger(text: string): Value | undefined {
  if (!/^(0|-?[1-9]\d{0,18})$/.test(text)) return undefined;
  return BigInt.asIntN(64, BigInt(text)) === BigInt(text) ? BigInt(text) : undefined;
}

function readDate(text: string): Value | undefined {
  const date = new Date(/^\d{4}-\d\d-\d\d$/.test(text) ? text : Number.NaN);
  return date.toJSON()?.startsWith(text) ? BigInt(date.getTime() / MS_PER_DAY) : undefined;
}

/** A column has the first type that prints all its values as they were written, so `month=01` is text. */
const READINGS: readonly { readonly type: SqlType; read(text: string): Value | undefined }[] = [
  { type: BIGINT, read: readInteger },
  { type: DATE, read: readDate },
];
const AS_TEXT = { type: TEXT, read: (text: string) => Buffer.from(text) };

export function folderColumnsOf(files: readonly FoundFile[]): FolderColumns {
  const found = new Map<string, { readonly name: string; readonly texts: Map<number, string> }>();
  for (const [index, { label, isMatch }] of files.entries()) {
    for (const folder of isMatch ? label.split('/').slice(0, -1) : []) {
      const [name, text] =
        /^([^=]+)=(.*)$/s
          .exec(folder)
          ?.slice(1)
          .map((part) => percentDecoded(part)) ?? [];
      if (name === undefined) continue;
      const column = found.get(name.toLowerCase()) ?? { name, texts: new Map() };
      found.set(name.toLowerCase(), column);
      if (!NULL_SPELLINGS.includes(text)) column.texts.set(index, text);
    }
  }
  const typed = Array.from(found.values(), ({ name, texts }) => {
    const reading = READINGS.find(({ read }) => texts.values().every((text) => read(text) !== undefined));
    return { name, texts, ...(reading ?? AS_TEXT) };
  });
  const valuesOf = (index: number): Value[] =>
    typed.map(({ texts, read }) => {
      const text = texts.get(index);
      return text === undefined ? null : (read(text) ?? null);
    });
  return {
    columns: typed.map(({ name, type }) => ({ name, type: withNullable(type, true) })),
    values: files.map((_, index) => valuesOf(index)),
  };
}
