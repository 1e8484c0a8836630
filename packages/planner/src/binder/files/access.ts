// What the binder has to be told about files.
import {
  type DataFile,
  type ExpectedField,
  type FileField,
  type FileOptions,
  type FileReference,
  type FileSource,
  type InferredField,
  notSupported,
  type Spelling,
  type SqlType,
  type Value,
} from '@quern/core';

export interface MatchedFile {
  readonly file: DataFile;
  /** The statement's options, with the format that the file's name implies. */
  readonly options: FileOptions;
  /** One for each of the `folderColumns`. */
  readonly folderValues: readonly Value[];
}

/** Each answer takes I/O the first time, and then stays the same for the rest of the statement. */
export interface FileAccess {
  /** The `name=value` folders of the files that a glob matches. */
  folderColumns(reference: FileReference): readonly FileField[];
  /** At least one, in the order of their names. */
  open(reference: FileReference, expected?: readonly ExpectedField[]): readonly MatchedFile[];
  /** One for each of the source's columns, which are all raw. */
  infer(source: FileSource, options: FileOptions): readonly InferredField[];
  /** How most values of each of the source's columns are spelt. They are all raw, and are to be read as `types`. */
  vote(source: FileSource, types: readonly SqlType[], options: FileOptions): readonly Spelling[];
}

/** `check` sees each path before anything is looked up, and throws to refuse it. */
export function checkingFiles(files: FileAccess, check: (reference: FileReference) => void): FileAccess {
  function checked(reference: FileReference): FileReference {
    check(reference);
    return reference;
  }
  return {
    folderColumns: (reference) => files.folderColumns(checked(reference)),
    open: (reference, expected) => files.open(checked(reference), expected),
    infer: (source, options) => files.infer(source, options),
    vote: (source, types, options) => files.vote(source, types, options),
  };
}

/** For a view's definition. Whoever read the view would otherwise be made to send a file that its author chose. */
export const withoutLocalFiles = (files: FileAccess): FileAccess =>
  checkingFiles(files, ({ local }) => {
    if (local) throw notSupported('a LOCAL file in a view');
  });
