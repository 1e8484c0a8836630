// How a query's threads encode its rows for INTO OUTFILE.

export interface ExportEncoding {
  readonly format: 'parquet' | 'arrow' | 'jsonl' | 'text';
  readonly names: readonly string[];
}
