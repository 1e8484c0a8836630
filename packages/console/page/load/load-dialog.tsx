import { useEffect, useRef, useState } from 'preact/hooks';
import { asError, Dialog, Failure, Notice } from '../parts.tsx';
import { Warnings } from '../query/run-view.tsx';
import { previewOf } from '../schema/schema-browser.tsx';
import { isStored, type Schema } from '../schema/use-schema.ts';
import type { Summary } from '../server/answer.ts';
import { quoteName, type Server } from '../server/server.ts';
import { bytes, counted } from '../units.ts';
import { chosenOptions, ReadingOptions } from './reading-options.tsx';

const MAX_NAME_LENGTH = 64;

export interface LoadProps {
  readonly server: Server;
  readonly schema: Schema;
  readonly onPreview: (sql: string) => void;
}

const tableNameOf = ({ name }: File): string =>
  name
    .split('.', 1)[0]
    .toLowerCase()
    .replace(/[^\p{L}\d]+/gu, '_')
    .slice(0, MAX_NAME_LENGTH);

function NameField(props: { label: string; value: string; known: readonly string[]; onInput: (name: string) => void }) {
  const listId = `known-${props.label}`;
  return (
    <label>
      {props.label}
      <input required list={listId} value={props.value} onInput={(event) => props.onInput(event.currentTarget.value)} />
      <datalist id={listId}>
        {props.known.map((name) => (
          <option value={name} />
        ))}
      </datalist>
    </label>
  );
}

export function LoadDialog({ server, schema, file, onPreview, onClose }: LoadProps & { file: File; onClose(): void }) {
  const databases = schema.databases?.filter(({ isSystem }) => !isSystem) ?? [];
  const [database, setDatabase] = useState(databases.find(({ name }) => name === schema.current)?.name ?? 'data');
  const [table, setTable] = useState(tableNameOf(file));
  const [sentBytes, setSentBytes] = useState<number>();
  const [summary, setSummary] = useState<Summary>();
  const [error, setError] = useState<Error>();
  const controller = useRef<AbortController | undefined>(undefined);
  const options = useRef<HTMLDetailsElement>(null);
  const cancel = (): void => controller.current?.abort();
  useEffect(() => cancel, []);

  const tables = databases.find(({ name }) => name === database)?.tables.filter(isStored);
  const exists = tables?.some(({ name }) => name === table) ?? false;
  const isLoading = sentBytes !== undefined;

  async function load(form: HTMLFormElement): Promise<void> {
    const fields = chosenOptions(form);
    controller.current = new AbortController();
    const { signal } = controller.current;
    setError(undefined);
    setSentBytes(0);
    try {
      if (!tables) await server.query(`CREATE DATABASE IF NOT EXISTS ${quoteName(database)}`, {}, signal);
      const parameters = { ...fields, database, table, create: `${!exists}` };
      setSummary(await server.load<Summary>(file, parameters, setSentBytes, signal));
    } catch (thrown) {
      const failure = asError(thrown);
      setError(failure);
      if (options.current && failure.message.includes('option')) options.current.open = true;
    }
    setSentBytes(undefined);
    schema.refresh();
  }

  if (summary) {
    const preview = (): void => {
      onClose();
      onPreview(previewOf(database, table));
    };
    return (
      <Dialog title={`Load ${file.name}`} onClose={onClose}>
        <Warnings {...summary} />
        <Notice title={`Loaded ${counted(summary.affected_rows ?? 0, 'row')} into ${database}.${table}`}>
          <button type="button" class="primary" ref={(shown) => shown?.focus()} onClick={preview}>
            Show rows
          </button>
        </Notice>
      </Dialog>
    );
  }
  return (
    <Dialog title={`Load ${file.name}`} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void load(event.currentTarget);
        }}
      >
        <fieldset class="fields" disabled={isLoading}>
          <NameField
            label="Database"
            value={database}
            known={databases.map(({ name }) => name)}
            onInput={setDatabase}
          />
          <NameField label="Table" value={table} known={tables?.map(({ name }) => name) ?? []} onInput={setTable} />
          <details class="options" ref={options}>
            <summary>How to read the file</summary>
            <ReadingOptions createsTable={!exists} />
          </details>
        </fieldset>
        <p class="muted" hidden={error !== undefined}>
          {exists
            ? 'The rows are added to this table, all of them or none.'
            : `This creates ${tables ? 'the table' : 'the database and the table'}, with types inferred from the file.`}
        </p>
        {error && <Failure error={error} />}
        {isLoading && <progress aria-label="Sent" max={file.size} value={sentBytes} />}
        <div class="row">
          <span class="muted grow number">
            {!isLoading && bytes(file.size)}
            {isLoading &&
              (sentBytes < file.size ? `Sent ${bytes(sentBytes)} of ${bytes(file.size)}` : 'Storing the rows…')}
          </span>
          <button type="button" onClick={isLoading ? cancel : onClose}>
            Cancel
          </button>
          <button type="submit" class="primary" autofocus disabled={isLoading}>
            {exists ? 'Add rows' : 'Create table'}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
