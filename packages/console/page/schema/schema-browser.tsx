import { useState } from 'preact/hooks';
import { Failure, Icon, IconButton } from '../parts.tsx';
import { quoteName } from '../server/server.ts';
import { brief, bytes, counted, sumOf } from '../units.ts';
import { type Database, isStored, type Schema, type Table } from './use-schema.ts';

const MAX_LISTED_TABLES = 500;

interface BrowserProps {
  readonly schema: Schema;
  readonly onPreview: (sql: string) => void;
  readonly onInsert: (name: string) => void;
}

export const previewOf = (database: string, table: string): string =>
  `SELECT * FROM ${quoteName(database)}.${quoteName(table)} LIMIT 1000;`;

function TableItem({ table, schema, onPreview, onInsert }: BrowserProps & { table: Table }) {
  const [isOpen, setOpen] = useState(false);
  const { db, name, rowCount, sizeBytes } = table;
  return (
    <details class="table" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <Icon name={isStored(table) ? 'table' : 'view'} />
        <span class="name" title={name}>
          {name}
        </span>
        {isStored(table) && (
          <small title={counted(rowCount ?? 0, 'row')}>
            {brief(rowCount ?? 0)} · {bytes(sizeBytes ?? 0)}
          </small>
        )}
      </summary>
      {isOpen && (
        <div class="columns">
          {schema.names[db][name].map((column) => (
            <button type="button" title="Insert the name" onClick={() => onInsert(quoteName(column.name))}>
              <span class="name">{column.name}</span>
              <small>{column.type}</small>
            </button>
          ))}
          <button type="button" class="link" onClick={() => onPreview(previewOf(db, name))}>
            Show rows
          </button>
        </div>
      )}
    </details>
  );
}

const matching = ({ name, tables }: Database, filter: string): Table[] =>
  tables.filter((table) => `${name}.${table.name}`.toLowerCase().includes(filter));

function DatabaseItem({ database, filter, ...props }: BrowserProps & { database: Database; filter: string }) {
  const { name, isSystem } = database;
  const [isOpen, setOpen] = useState(false);
  const tables = matching(database, filter);
  if (filter && tables.length === 0) return null;
  return (
    <details
      class={isSystem ? 'database system' : 'database'}
      open={filter !== '' || name === props.schema.current}
      onToggle={({ currentTarget: { open } }) => {
        setOpen(open);
        if (open && name !== props.schema.current) props.schema.open(name);
      }}
    >
      <summary>
        <Icon name="database" />
        <span class="name">{name}</span>
        {!isSystem && <small>{bytes(sumOf(database.tables, ({ sizeBytes }) => sizeBytes ?? 0))}</small>}
      </summary>
      {isOpen &&
        tables.slice(0, MAX_LISTED_TABLES).map((table) => <TableItem key={table.name} table={table} {...props} />)}
      {tables.length === 0 && <p>No tables</p>}
      {tables.length > MAX_LISTED_TABLES && (
        <p>{counted(tables.length - MAX_LISTED_TABLES, 'more table')}: use the filter</p>
      )}
    </details>
  );
}

export function SchemaBrowser(props: BrowserProps) {
  const { databases, error, refresh } = props.schema;
  const [filter, setFilter] = useState('');
  return (
    <>
      <div class="toolbar">
        <input
          type="search"
          class="grow"
          placeholder="Find a table"
          aria-label="Find a table"
          onInput={({ currentTarget }) => setFilter(currentTarget.value.toLowerCase())}
        />
        <IconButton icon="refresh" label="Refresh the tables" onClick={refresh} />
      </div>
      <section class="tree" aria-label="Tables">
        {error && <Failure error={error} />}
        {databases?.every(({ isSystem }) => isSystem) && <p>No databases yet. Load a file, or run CREATE DATABASE.</p>}
        {filter && databases?.every((database) => matching(database, filter).length === 0) && <p>No table matches.</p>}
        {databases?.map((database) => (
          <DatabaseItem key={database.name} database={database} filter={filter} {...props} />
        ))}
      </section>
    </>
  );
}
