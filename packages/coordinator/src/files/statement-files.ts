import {
  type ExpectedField,
  type FileField,
  type FileLocation,
  type FileOptions,
  type FileReference,
  type FileSource,
  GRACE_MS,
  type InferredField,
  impliedByName,
  type Spelling,
  type SqlType,
  unlessAborted,
} from '@quern/core';
import { decoderFor, describeFile, openInput, plainBytesOf } from '@quern/formats';
import type { FileAccess, MatchedFile } from '@quern/planner';
import type { StatementContext } from '../statements/context.ts';
import { optionsFor } from './file-options.ts';
import type { FileServices } from './file-services.ts';
import { type FolderColumns, folderColumnsOf } from './folder-columns.ts';
import type { FoundFile } from './found-file.ts';
import { inferFields } from './inference.ts';
import { voteOnSpellings } from './inference-votes.ts';

interface Listing extends FolderColumns {
  readonly files: readonly FoundFile[];
}

/** Enough to hide S3's round trips, and to keep zlib's threads busy. */
const FILES_OPENED_AT_ONCE = 16;

/** Keeps the items' order. After a failure it starts no more, and waits for those that have started. */
async function mapSeveral<Item, Result>(
  items: readonly Item[],
  work: (item: Item, index: number) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const errors = new Map<number, unknown>();
  const queue = items.entries();
  async function takeTurns(): Promise<void> {
    for (const [index, item] of queue) {
      if (errors.size > 0) return;
      try {
        results[index] = await work(item, index);
      } catch (error) {
        errors.set(index, error);
      }
    }
  }
  await Promise.all(Array.from({ length: FILES_OPENED_AT_ONCE }, takeTurns));
  if (errors.size > 0) throw errors.get(Math.min(...errors.keys()));
  return results;
}

/** A key that nests in one JSON file is JSON in all, so that its strings are read alike. */
function withSharedJson(matches: readonly MatchedFile[]): MatchedFile[] {
  const nesting = matches.flatMap(({ file }) => file.columns.filter(({ raw }) => raw === 'json'));
  const names = new Set(nesting.map(({ name }) => name.toLowerCase()));
  const widened = (field: FileField): FileField =>
    names.has(field.name.toLowerCase()) ? { ...field, raw: 'json' } : field;
  return matches.map((match) =>
    match.file.format.kind === 'jsonl'
      ? { ...match, file: { ...match.file, columns: match.file.columns.map(widened) } }
      : match,
  );
}

/** The files that one statement reads, and the copies that it makes of those which workers can't read as they are. */
export class StatementFiles implements FileAccess {
  private readonly services: FileServices;
  private readonly context: StatementContext;
  private readonly copies: string[] = [];

  constructor(services: FileServices, context: StatementContext) {
    this.services = services;
    this.context = context;
  }

  folderColumns(reference: FileReference): readonly FileField[] {
    return this.listing(reference).columns;
  }

  open(reference: FileReference, expected?: readonly ExpectedField[]): readonly MatchedFile[] {
    const { path, local, options } = reference;
    const { files, values } = this.listing(reference);
    return this.context.lookUp(JSON.stringify(['open', path, local, options, expected]), () =>
      mapSeveral(files, async (found, index) => ({
        ...(await this.describe(found, optionsFor(found.label, options), expected)),
        folderValues: values[index],
      })).then(withSharedJson),
    );
  }

  infer(source: FileSource, options: FileOptions): readonly InferredField[] {
    const { label, files, columns } = source;
    const key = JSON.stringify(['infer', label, files[0].file.version, columns, options]);
    return this.context.lookUp(key, () => inferFields(source, options, this.context));
  }

  vote(source: FileSource, types: readonly SqlType[], options: FileOptions): readonly Spelling[] {
    const { label, files, columns } = source;
    const key = JSON.stringify(['vote', label, files[0].file.version, columns, types.map(({ kind }) => kind), options]);
    return this.context.lookUp(key, () => voteOnSpellings(source, types, options, this.context));
  }

  /** A failure must not hide the statement's own outcome. The next start removes what is left. */
  async dispose(): Promise<void> {
    const { services, queryId, reply } = this.context;
    const removing = mapSeveral(this.copies.splice(0), (name) => this.services.uploads.remove(name));
    await unlessAborted(removing, reply.signal, GRACE_MS).catch((err) =>
      services.logger.warn({ queryId, err }, 'could not remove files'),
    );
  }

  private listing({ path, local, options }: FileReference): Listing {
    return this.context.lookUp(JSON.stringify(['list', path, local]), async () => {
      const { signal } = this.context.reply;
      const files = local
        ? [await this.upload(path, options)]
        : await unlessAborted(this.services.find(path, signal), signal);
      return { files, ...folderColumnsOf(files) };
    });
  }

  private async upload(path: string, options: FileOptions): Promise<FoundFile> {
    // Wrong options are reported before the client sends its file.
    optionsFor(path, options);
    return { location: await this.copy(this.context.reply.requestFile(path)), label: path, isMatch: false };
  }

  /** Readers seek, and take only UTF-8, so a file that is compressed or in another character set is copied first. */
  private async describe({ location, label }: FoundFile, options: FileOptions, expected?: readonly ExpectedField[]) {
    const { signal } = this.context.reply;
    signal.throwIfAborted();
    const { compression } = impliedByName(label);
    const decode = decoderFor(options.characterSet, label);
    const describeAt = (at: FileLocation) => unlessAborted(describeFile(at, label, options, expected), signal);
    if (!compression && !decode) return { file: await describeAt(location), options };
    using input = openInput(location, label);
    const bytes = plainBytesOf(input, compression, signal);
    const file = await describeAt(await this.copy(decode?.(bytes) ?? bytes));
    return { file: { ...file, version: `${input.version},${options.characterSet}` }, options };
  }

  private copy(bytes: AsyncIterable<Uint8Array>): Promise<FileLocation> {
    const name = `${this.context.queryId}-${this.copies.length}`;
    this.copies.push(name);
    return this.services.uploads.save(name, bytes, this.context.reply.signal);
  }
}
