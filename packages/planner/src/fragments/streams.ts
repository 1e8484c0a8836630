// Rows on their way through open pipelines, and the exchanges that end those pipelines and start others.
import {
  type Column,
  type Computed,
  type Expression,
  expressionKey,
  type Fragment,
  type Operator,
  type Sink,
  type Source,
} from '@quern/core';

/** A fragment that has no sink yet. */
type Pipeline = Omit<Fragment, 'id' | 'output' | 'sink'>;

export interface Stream {
  /** One for each branch of a union, and for the leftovers of a join. */
  readonly pipelines: readonly Pipeline[];
  /** Set where a shuffle has placed the rows. For each of its keys, the `expressionKey` of all that equal it. */
  readonly placedBy?: readonly (readonly string[])[];
}

export const start = (placement: Fragment['placement'], source: Source): Stream => ({
  pipelines: [{ placement, source, operators: [] }],
});

export const append = (stream: Stream, ...operators: Operator[]): Stream => ({
  ...stream,
  pipelines: stream.pipelines.map((pipeline) => ({ ...pipeline, operators: [...pipeline.operators, ...operators] })),
});

export const compute = (stream: Stream, outputs: readonly Computed[]): Stream =>
  outputs.length > 0 ? append(stream, { kind: 'project', outputs }) : stream;

export const isOnOneThread = ({ pipelines }: Stream): boolean =>
  pipelines.every(({ placement }) => placement === 'single');

export class FragmentList {
  readonly fragments: Fragment[] = [];

  /** Gives the output's id. */
  finish({ pipelines }: Stream, sink: Sink): number {
    const output = this.fragments.length;
    for (const pipeline of pipelines) this.fragments.push({ id: this.fragments.length, output, ...pipeline, sink });
    return output;
  }

  /** Brings the rows into one pipeline of one thread, unless they are in one. Each thread runs `reduce` first. */
  gather(stream: Stream, columns: readonly Column[], ...reduce: Operator[]): Stream {
    if (stream.pipelines.length === 1 && isOnOneThread(stream)) return stream;
    return start('single', {
      kind: 'gather',
      from: this.finish(append(stream, ...reduce), { kind: 'gather', columns }),
    });
  }

  /** Places the rows by their keys, unless they are so placed. */
  shuffle(stream: Stream, keys: readonly Expression[], columns: readonly Column[]): Stream {
    const names = keys.map(expressionKey);
    const { placedBy } = stream;
    if (placedBy?.length === names.length && names.every((name, at) => placedBy[at].includes(name))) return stream;
    const from = this.finish(stream, { kind: 'shuffle', keys, columns });
    return { ...start('parallel', { kind: 'shuffled', from }), placedBy: names.map((name) => [name]) };
  }
}
