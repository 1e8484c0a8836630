// Takes files that are chosen, or dropped anywhere on the page, and offers to load each in turn.
import { useEffect, useRef, useState } from 'preact/hooks';
import { Icon } from '../parts.tsx';
import { LoadDialog, type LoadProps } from './load-dialog.tsx';

function useDrops(onFiles: (files: File[]) => void): boolean {
  const [isDragging, setDragging] = useState(false);
  useEffect(() => {
    const controller = new AbortController();
    const listen = (type: 'dragover' | 'dragleave' | 'drop', handle: (event: DragEvent) => void): void => {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        // The editor would take a dropped file for text.
        event.stopPropagation();
        handle(event);
      };
      addEventListener(type, listener, { capture: true, signal: controller.signal });
    };
    listen('dragover', () => {
      location.hash &&= '#query';
      setDragging(true);
    });
    listen('dragleave', ({ relatedTarget }) => setDragging(relatedTarget !== null));
    listen('drop', ({ dataTransfer }) => {
      setDragging(false);
      onFiles([...(dataTransfer?.files ?? [])]);
    });
    return () => controller.abort();
  }, []);
  return isDragging;
}

export function FileLoader(props: LoadProps) {
  const [files, setFiles] = useState<readonly File[]>([]);
  const add = (more: File[]): void => setFiles((waiting) => [...waiting, ...more]);
  const isDragging = useDrops(add);
  const chooser = useRef<HTMLInputElement>(null);
  return (
    <footer>
      <button type="button" onClick={() => chooser.current?.click()}>
        <Icon name="upload" />
        Load a file
      </button>
      <input
        ref={chooser}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          add([...(currentTarget.files ?? [])]);
          currentTarget.value = '';
        }}
      />
      {isDragging && <div class="drop-zone">Drop to load into a table</div>}
      {files[0] && (
        <LoadDialog key={files[0]} file={files[0]} onClose={() => setFiles((all) => all.slice(1))} {...props} />
      )}
    </footer>
  );
}
