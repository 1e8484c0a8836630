import { QuernError } from '@quern/core';
import { NameMap } from './name-map.ts';

const LABELS_PER_GENERATION = 100_000;

export class LabelUsedError extends QuernError {
  constructor(database: string, label: string) {
    super('duplicateEntry', `The label '${label}' has already been used in database '${database}'`);
  }
}

export interface StoredLabels {
  readonly newer: readonly string[];
  readonly older: readonly string[];
}

const setOf = (labels: readonly string[]): NameMap<true> => NameMap.of(labels.map((label) => [label, true]));

/** The labels of a database's latest loads. When the newer generation is full, the older is forgotten. */
export class Labels {
  static readonly NONE = Labels.from({ newer: [], older: [] });

  private readonly newer: NameMap<true>;
  private readonly newerCount: number;
  private readonly older: NameMap<true>;

  private constructor(newer: NameMap<true>, newerCount: number, older: NameMap<true>) {
    this.newer = newer;
    this.newerCount = newerCount;
    this.older = older;
  }

  static from({ newer, older }: StoredLabels): Labels {
    return new Labels(setOf(newer), newer.length, setOf(older));
  }

  toStored(): StoredLabels {
    return { newer: this.newer.keys(), older: this.older.keys() };
  }

  has(label: string): boolean {
    return this.newer.has(label) || this.older.has(label);
  }

  with(label: string): Labels {
    if (this.newerCount === LABELS_PER_GENERATION) return new Labels(setOf([label]), 1, this.newer);
    return new Labels(this.newer.with(label, true), this.newerCount + 1, this.older);
  }
}
