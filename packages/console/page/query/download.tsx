import { useEffect, useState } from 'preact/hooks';
import { asError, Dialog, Failure } from '../parts.tsx';
import type { Server } from '../server/server.ts';
import type { Run } from './use-runs.ts';

const FORMATS = [
  {
    format: 'spreadsheet',
    ending: 'csv',
    name: 'CSV for a spreadsheet',
    note: 'Text that looks like a formula stays text',
  },
  { format: 'csv', ending: 'csv', name: 'Plain CSV', note: 'Every value as it is, for programs' },
  { format: 'jsonl', ending: 'jsonl', name: 'JSON Lines', note: 'An object for each row' },
  { format: 'arrow', ending: 'arrows', name: 'Arrow', note: 'An IPC stream, with the types' },
];

/** Without it, Excel reads UTF-8 as the system's code page. */
const BYTE_ORDER_MARK = '\uFEFF';
const SAVING_MS = 60_000;

function save(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}

export function DownloadDialog({ server, run, onClose }: { server: Server; run: Run; onClose: () => void }) {
  const [chosen, setChosen] = useState<(typeof FORMATS)[number]>();
  const [error, setError] = useState<Error>();

  useEffect(() => {
    if (!chosen) return undefined;
    const { format, ending } = chosen;
    const controller = new AbortController();
    const download = async (): Promise<void> => {
      const response = await server.query(run.statement.sql, { database: run.database, format }, controller.signal);
      const content = await response.blob().catch(() => Promise.reject(new Error('The result broke off')));
      save(new Blob(format === 'spreadsheet' ? [BYTE_ORDER_MARK, content] : [content]), `result.${ending}`);
    };
    setError(undefined);
    download().then(onClose, (thrown) => {
      setError(asError(thrown));
      setChosen(undefined);
    });
    return () => controller.abort();
  }, [chosen]);

  return (
    <Dialog title="Download" onClose={onClose}>
      <p class="muted">The statement runs again, and the file gets all of its rows.</p>
      <div class="formats">
        {FORMATS.map((format) => (
          <button type="button" disabled={chosen !== undefined} onClick={() => setChosen(format)}>
            <strong>{format.name}</strong>
            <small>{format.note}</small>
          </button>
        ))}
      </div>
      {chosen && <progress aria-label="Downloading" />}
      {error && <Failure error={error} />}
    </Dialog>
  );
}
