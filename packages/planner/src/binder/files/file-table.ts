// A file, or all the files that a glob matches, as a table.
import { type Expression, literal, NULL_TYPE, QuernError, withNullable } from '@quern/core';
import { assignTo } from '@quern/functions';
import type { FileTable } from '@quern/sql';
import type { Environment, Relation } from '../environment.ts';
import { MAX_COLUMNS, nameKey, positionsOf, tooManyColumns } from '../names.ts';
import { Outputs } from '../outputs.ts';
import { concatenated } from '../set-operations.ts';
import { derivedSource, type Source } from '../source.ts';
import type { MatchedFile } from './access.ts';
import { GroupScan } from './group-scan.ts';
import { type FileGroup, groupFiles } from './groups.ts';

/** Each name as the first file that has it spells it, with those of folders last. */
function namesIn(groups: readonly FileGroup[]): string[] {
  const own = groups.flatMap(({ fields, ownCount }) => fields.slice(0, ownCount));
  const fields = [...own, ...groups.flatMap((group) => group.fields.slice(group.ownCount))];
  const byKey = Map.groupBy(fields, ({ name }) => nameKey(name));
  if (byKey.size > MAX_COLUMNS) throw tooManyColumns();
  return Array.from(byKey.values(), ([{ name }]) => name);
}

function relationOf(group: FileGroup, names: readonly string[], label: string, environment: Environment): Relation {
  const { context, statement } = environment;
  const scan = new GroupScan(group, label, context, statement.factory);
  const inferred = scan.infer(group.fields.keys());
  const positions = positionsOf(group.fields);
  function fieldAt(index: number | undefined): Expression {
    if (index === undefined) return literal(null, NULL_TYPE);
    const found = inferred.get(index);
    if (!found) return scan.value(index, group.fields[index].type, undefined);
    const type = withNullable(found.type, true);
    return assignTo(scan.value(index, type, found.spelling), type);
  }
  const outputs = new Outputs(statement.factory);
  const columns = names.map((name) => ({
    name,
    column: outputs.columnFor(fieldAt(positions.get(nameKey(name))), name),
  }));
  return { plan: outputs.over(scan.source()), columns };
}

/** `sales` for `2024/sales.csv.gz`. */
const stemOf = (path: string): string | undefined => /(?:^|\/)([^/.*?[]+)(?:\.[^/]*)?$/.exec(path)?.[1];

/** In text files without headers, each one's first row would be taken for names, and every column be mostly NULL. */
function checkHeadersAgree(files: readonly MatchedFile[]): void {
  const guessed = files.filter(
    ({ file, options }) => file.format.kind === 'text' && options.header === undefined && file.pieces.length > 0,
  );
  const [first, ...others] = guessed.map(({ file }) => file);
  const stranger = others.find(
    ({ columns }) => !columns.some(({ name }) => positionsOf(first.columns).has(nameKey(name))),
  );
  if (!stranger) return;
  const problem = `'${first.label}' and '${stranger.label}' have no column name in common`;
  throw new QuernError(
    'fileRead',
    `${problem}: add the option header = FALSE if their first rows are data, or else TRUE`,
  );
}

export function fileSource(table: FileTable, environment: Environment): Source {
  const { context, statement } = environment;
  const { path, alias } = table;
  const files = context.files.open(table);
  checkHeadersAgree(files);
  const groups = groupFiles(files, context.files.folderColumns(table), true);
  if (groups.length === 0) throw new QuernError('fileRead', `'${path}' is empty, so it has no columns`);
  const names = namesIn(groups);
  const relations = groups.map((group, index) => {
    if (index > 0) statement.countTable();
    return relationOf(group, names, path, environment);
  });
  return derivedSource(concatenated(relations, environment), { table: alias ?? stemOf(path) });
}
