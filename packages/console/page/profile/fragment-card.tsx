import type { ProfiledFragment, ProfiledStep } from '@quern/core';
import { Bar, Swatch } from '../parts.tsx';
import { brief, bytes, counted, duration, percent, sumOf, whole } from '../units.ts';
import { countersOf, findingsOf, fragmentTimeOf, timeOf, trafficOf } from './costs.ts';

/** What the cards of one profile share. */
export interface Scale {
  readonly slowestStepMs: number;
  readonly colorOf: (worker: string) => string;
}

interface WorkerLine {
  readonly worker: string;
  readonly cells: readonly string[];
}

const WorkerTable = ({ heads, lines, scale }: { heads: string[]; lines: WorkerLine[]; scale: Scale }) => (
  <table>
    <thead>
      <tr>
        {['Worker', ...heads].map((head) => (
          <th>{head}</th>
        ))}
      </tr>
    </thead>
    <tbody>
      {lines.map(({ worker, cells }) => (
        <tr>
          <td title={worker} aria-label={worker}>
            <Swatch color={scale.colorOf(worker)} />
          </td>
          {cells.map((cell) => (
            <td>{cell}</td>
          ))}
        </tr>
      ))}
    </tbody>
  </table>
);

const rowsText = (rows: number): string => `${brief(rows)} ${rows === 1 ? 'row' : 'rows'}`;

function Step({ step, scale }: { step: ProfiledStep; scale: Scale }) {
  const { name, detail, workers } = step;
  const lines = workers.map(({ worker, rows, time_ms, memory_bytes }) => ({
    worker,
    cells: [whole(rows), duration(time_ms), bytes(memory_bytes)],
  }));
  return (
    <details class="step">
      <summary>
        <span class="figures">
          <strong>{name}</strong>
          <span class="time">{duration(timeOf(step))}</span>
        </span>
        <span class="figures">
          <Bar
            parts={workers.map(({ worker, time_ms }) => ({
              share: time_ms / scale.slowestStepMs,
              color: scale.colorOf(worker),
            }))}
          />
          <span class="muted">{rowsText(sumOf(workers, ({ rows }) => rows))}</span>
        </span>
        <span class="detail">{detail}</span>
        {findingsOf(step).map(({ tone, text }) => (
          <span class={`badge ${tone}`}>{text}</span>
        ))}
      </summary>
      <WorkerTable heads={['Rows', 'Time', 'Memory']} lines={lines} scale={scale} />
      <ul>
        {[...countersOf(step)].map(([counter, count]) => (
          <li>
            {counter} <b>{whole(count)}</b>
          </li>
        ))}
      </ul>
    </details>
  );
}

function Exchange({ exchange, scale }: { exchange: NonNullable<ProfiledFragment['exchange']>; scale: Scale }) {
  const { detail, workers } = exchange;
  const { rawBytes, sentBytes } = trafficOf(workers);
  if (rawBytes === 0) return <div class="exchange detail">Passed {detail}, without the network</div>;
  const lines = workers.map((cost) => ({
    worker: cost.worker,
    cells: [whole(cost.rows), bytes(cost.raw_bytes), bytes(cost.sent_bytes)],
  }));
  const chunks = sumOf(workers, (cost) => cost.chunks);
  return (
    <details class="step exchange">
      <summary>
        <span class="figures">
          <strong>Exchange</strong>

          <span class="time">{bytes(sentBytes)}</span>
        </span>
        <span class="detail">
          {rowsText(sumOf(workers, ({ rows }) => rows))} {detail}
        </span>
        {sentBytes < rawBytes ? (
          <span class="badge good">
            LZ4 saved {percent(1 - sentBytes / rawBytes)} of {bytes(rawBytes)}
          </span>
        ) : (
          <span class="badge plain">Sent uncompressed</span>
        )}
      </summary>
      <WorkerTable heads={['Rows', 'Raw', 'Sent']} lines={lines} scale={scale} />
      <ul>
        <li>
          {whole(chunks - sumOf(workers, (cost) => cost.uncompressed_chunks))} of {counted(chunks, 'chunk')} compressed
        </li>
      </ul>
    </details>
  );
}

export function FragmentCard({ fragment, scale }: { fragment: ProfiledFragment; scale: Scale }) {
  const { id, placement, steps, exchange } = fragment;
  return (
    <article class="fragment" data-fragment={id} aria-label={`Fragment ${id}`}>
      <header>
        <span class="figures">
          <h3>Fragment {id}</h3>
          <span class="time">{duration(fragmentTimeOf(fragment))}</span>
        </span>
        <small>{placement}</small>
      </header>
      {steps.map((step) => (
        <Step step={step} scale={scale} />
      ))}
      {exchange && <Exchange exchange={exchange} scale={scale} />}
    </article>
  );
}
