// What several views are made of.
import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { ServerError } from './server/server.ts';

const ICON_PATHS = {
  run: 'M5 3l8 5-8 5z',
  stop: 'M4 4h8v8H4z',
  history: 'M8 2a6 6 0 100 12A6 6 0 008 2zM8 5v3l2 2',
  download: 'M8 2v8M5 7l3 3 3-3M3 13h10',
  upload: 'M8 10V2M5 5l3-3 3 3M3 13h10',
  refresh: 'M13 8a5 5 0 11-1.500-3.500L13 6M13 2.500V6H9.500',
  theme: 'M13.500 9.500A6 6 0 016.500 2.500a6 6 0 107 7z',
  table: 'M2.500 3h11v10h-11zM2.500 6.500h11M6.500 6.500V13',
  view: 'M1.500 8C3 5.300 5.200 4 8 4s5 1.300 6.500 4C13 10.700 10.800 12 8 12s-5-1.300-6.500-4zM8 7a1 1 0 100 2 1 1 0 000-2z',
  database: 'M3 4c0-2.400 10-2.400 10 0S3 6.400 3 4zv8c0 2.400 10 2.400 10 0V4M3 8c0 2.400 10 2.400 10 0',
  expand: 'M9.500 2.500h4v4M13.500 2.500L9 7M6.500 13.500h-4v-4M2.500 13.500L7 9',
  shrink: 'M13 7H9V3M9 7l4.500-4.500M3 9h4v4M7 9l-4.500 4.500',
  close: 'M4 4l8 8M12 4l-8 8',
};

export const Icon = ({ name }: { name: keyof typeof ICON_PATHS }) => (
  <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
    <path d={ICON_PATHS[name]} />
  </svg>
);

export function IconButton(props: { icon: keyof typeof ICON_PATHS; label: string; onClick: () => void }) {
  return (
    <button type="button" class="quiet square" title={props.label} aria-label={props.label} onClick={props.onClick}>
      <Icon name={props.icon} />
    </button>
  );
}

export const Notice = ({ title, children }: { title: string; children?: ComponentChildren }) => (
  <div class="notice">
    <strong>{title}</strong>
    {children}
  </div>
);

export const Failure = ({ error }: { error: Error }) => (
  <div class="failure" role="alert">
    {error instanceof ServerError && <strong>Error {error.code}</strong>}
    <span>{error.message}</span>
  </div>
);

export const Figure = ({ label, children }: { label: string; children: ComponentChildren }) => (
  <div>
    <dt>{label}</dt>
    <dd>{children}</dd>
  </div>
);

/** Each part's share is of the whole width. */
export const Bar = ({ parts }: { parts: readonly { share: number; color: string }[] }) => (
  <span class="bar" aria-hidden="true">
    {parts.map(({ share, color }) => (
      <span style={{ width: `${share * 100 || 0}%`, background: color }} />
    ))}
  </span>
);

export const SERIES_COLORS = 8;

export const seriesColor = (index: number): string => `var(--series-${index % SERIES_COLORS})`;

export const Swatch = ({ color }: { color: string }) => <span class="swatch" style={{ background: color }} />;

interface ChoiceProps<Name> {
  readonly label: string;
  readonly names: readonly Name[];
  readonly chosen: Name;
  readonly onChoose: (name: Name) => void;
}

export function Choice<Name extends string>({ label, names, chosen, onChoose }: ChoiceProps<Name>) {
  return (
    <fieldset class="choice" aria-label={label}>
      {names.map((name) => (
        <button type="button" aria-pressed={name === chosen} onClick={() => onChoose(name)}>
          {name}
        </button>
      ))}
    </fieldset>
  );
}

export function Dialog(props: { title: string; wide?: boolean; onClose: () => void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class={props.wide ? 'wide' : ''} aria-labelledby={id} onClose={props.onClose}>
      <header>
        <h2 id={id}>{props.title}</h2>
        <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
      </header>
      {props.children}
    </dialog>
  );
}

/** Follows the inner size of the element that is given the ref. */
export function useSize<Measured extends HTMLElement>() {
  const ref = useRef<Measured>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setSize(contentRect));
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return [ref, size] as const;
}

export const asError = (thrown: unknown): Error => (thrown instanceof Error ? thrown : new Error(String(thrown)));
