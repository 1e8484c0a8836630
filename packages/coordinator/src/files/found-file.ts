import type { FileLocation } from '@quern/core';

export interface FoundFile {
  readonly location: FileLocation;
  /** Its path as SQL would name it. */
  readonly label: string;
  /** Whether a glob found it. Only then are its `name=value` folders columns. */
  readonly isMatch: boolean;
}
