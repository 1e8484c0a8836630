// Sorts files into groups that one scan can read, which is one group unless their columns' types disagree.
import { BIGINT, type FieldOrigin, type FileField, type ScannedFile, valueTypeKey, withNullable } from '@quern/core';
import { spellingOf } from '@quern/functions';
import { MAX_COLUMNS, nameKey, positionsOf, tooManyColumns } from '../names.ts';
import type { MatchedFile } from './access.ts';

export interface FileGroup {
  /** It is like the others in its format and spelling, and in whether it names its columns. */
  readonly first: MatchedFile;
  /** The files' own columns, and then the folders whose names none of those has. */
  readonly fields: readonly FileField[];
  readonly ownCount: number;
  /** Each has an origin for each field, and one more for `POSITION`. */
  readonly files: readonly ScannedFile[];
}

/** Orders the rows of all the files. */
export const POSITION: FileField = { name: 'position', type: BIGINT };

interface Member extends MatchedFile {
  readonly firstPiece: number;
}

interface Draft {
  readonly fields: Map<string, FileField>;
  readonly members: Member[];
}

/** JSON's strings and literals are handed over alike, and differ only in what they may be taken for. */
const formOf = ({ type, raw }: FileField): string => (raw === 'literals' ? 'strings' : (raw ?? valueTypeKey(type)));

function fits({ fields }: Draft, columns: readonly FileField[], allowsMissing: boolean): boolean {
  if (!allowsMissing && columns.length !== fields.size) return false;
  return columns.every((column) => {
    const known = fields.get(nameKey(column.name));
    return known ? formOf(known) === formOf(column) : allowsMissing;
  });
}

function join({ fields, members }: Draft, member: Member): void {
  members.push(member);
  for (const column of member.file.columns) {
    const { name, type, raw } = fields.get(nameKey(column.name)) ?? column;
    const nullable = type.nullable || column.type.nullable;
    fields.set(nameKey(name), { name, type: withNullable(type, nullable), raw: raw === 'strings' ? raw : column.raw });
  }
  if (fields.size > MAX_COLUMNS) throw tooManyColumns();
}

function finish({ fields, members }: Draft, folders: readonly FileField[]): FileGroup {
  const ownKeys = [...fields.keys()];
  const folderKeys = folders.map(({ name }) => nameKey(name));
  const keys = [...new Set([...ownKeys, ...folderKeys])];
  const files = members.map(({ file, folderValues, firstPiece }) => {
    const positions = positionsOf(file.columns);
    const origins = keys.map((key): FieldOrigin => {
      const isFolder = !fields.has(key);
      return positions.get(key) ?? { value: isFolder ? folderValues[folderKeys.indexOf(key)] : null };
    });
    return { file, origins: [...origins, { firstPiece }] };
  });
  const own = [...fields.values()].map((field, index) =>
    files.every(({ origins }) => typeof origins[index] === 'number')
      ? field
      : { ...field, type: withNullable(field.type, true) },
  );
  const added = folders.filter((_, index) => !fields.has(folderKeys[index]));
  return { first: members[0], fields: [...own, ...added], ownCount: own.length, files };
}

/**
 * Columns are matched by name. With `allowsMissing`, one that only some of a group's files have is NULL in the others.
 * A file that has neither rows nor names is in no group.
 */
export function groupFiles(
  files: readonly MatchedFile[],
  folders: readonly FileField[],
  allowsMissing: boolean,
): FileGroup[] {
  const draftsByKind = new Map<string, Draft[]>();
  let firstPiece = 0;
  for (const matched of files) {
    const { file, options } = matched;
    if (file.pieces.length === 0 && !(file.hasNames && file.columns.length > 0)) continue;
    const names = file.columns.map(({ name }) => nameKey(name));
    // A file that lacks a folder's column must take the folder's value, so it can't be among files that have it.
    const hidden = folders.map(({ name }) => names.includes(nameKey(name)));
    const kind = JSON.stringify([file.format.kind, file.hasNames, spellingOf(file, options), hidden]);
    const drafts = draftsByKind.get(kind) ?? [];
    let draft = drafts.find((known) => fits(known, file.columns, allowsMissing));
    if (!draft) {
      draft = { fields: new Map(), members: [] };
      draftsByKind.set(kind, [...drafts, draft]);
    }
    join(draft, { ...matched, firstPiece });
    firstPiece += file.pieces.length;
  }
  return [...draftsByKind.values()].flat().map((draft) => finish(draft, folders));
}
