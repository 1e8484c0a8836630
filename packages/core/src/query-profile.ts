// A plan and what it cost, as JSON. The names are those that clients see.

/** Summed over a worker's threads. */
export interface StepCost {
  readonly worker: string;
  readonly rows: number;
  readonly time_ms: number;
  readonly memory_bytes: number;
  readonly counters: Readonly<Record<string, number>>;
}

export interface ExchangeCost {
  readonly worker: string;
  readonly rows: number;
  readonly chunks: number;
  readonly uncompressed_chunks: number;
  readonly raw_bytes: number;
  readonly sent_bytes: number;
}

export interface ProfiledStep {
  readonly name: string;
  readonly detail: string;
  readonly workers: readonly StepCost[];
}

export interface ProfiledFragment {
  readonly id: number;
  readonly placement: string;
  /** The fragments whose rows or join tables it reads. All come before it. */
  readonly inputs: readonly number[];
  readonly steps: readonly ProfiledStep[];
  /** Absent where the rows stay on their worker. */
  readonly exchange?: { readonly detail: string; readonly workers: readonly ExchangeCost[] };
}

export interface QueryProfile {
  readonly fragments: readonly ProfiledFragment[];
  readonly workers: readonly {
    readonly worker: string;
    readonly peak_memory_bytes: number;
    readonly spilled_bytes: number;
  }[];
  readonly rules: readonly string[];
}
