// How a delimited text file is written.

/** MySQL's FIELDS, LINES and IGNORE clauses. An empty string turns escaping or enclosing off. */
export interface TextDialect {
  readonly fieldTerminator: string;
  readonly lineTerminator: string;
  readonly escape: string;
  readonly enclosure: string;
  readonly ignoreLines: number;
}
