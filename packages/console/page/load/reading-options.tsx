// How a file is read. Each field is named as its parameter of POST /load, and an empty one leaves it to the server.

const FORMATS = { csv: 'CSV', tsv: 'TSV', jsonl: 'JSON Lines', parquet: 'Parquet', arrow: 'Arrow' };
const DATE_ORDERS = { dmy: 'Day, month, year', mdy: 'Month, day, year', ymd: 'Year, month, day' };
/** Stands for empty text, which as a field's value means that nothing was chosen. */
const EMPTY = '(empty)';
const QUOTES = { '"': 'Double', "'": 'Single', [EMPTY]: 'Plain text' };

interface OptionProps {
  readonly label: string;
  readonly name: string;
  readonly unset?: string;
}

/** The server's messages ask for an option by its name. */
const Caption = ({ label, name }: OptionProps) => (
  <span>
    {label} <code class="muted">{name}</code>
  </span>
);

const ListedOption = ({ choices, ...option }: OptionProps & { choices: Record<string, string> }) => (
  <label>
    <Caption {...option} />
    <select name={option.name}>
      <option value="">{option.unset ?? 'Detect'}</option>
      {Object.entries(choices).map(([value, text]) => (
        <option value={value}>{text}</option>
      ))}
    </select>
  </label>
);

const TypedOption = (option: OptionProps) => (
  <label>
    <Caption {...option} />
    <input name={option.name} placeholder={option.unset ?? 'Detect'} />
  </label>
);

export function chosenOptions(form: HTMLFormElement): Record<string, string> {
  const chosen = [...new FormData(form)].filter(([, value]) => value !== '');
  return Object.fromEntries(chosen.map(([name, value]) => [name, value === EMPTY ? '' : `${value}`]));
}

export const ReadingOptions = ({ createsTable }: { createsTable: boolean }) => (
  <div class="fields">
    <ListedOption label="Format" name="format" unset="By the file's name" choices={FORMATS} />
    <TypedOption label="Encoding" name="character_set" />
    <TypedOption label="Separator" name="delimiter" />
    <ListedOption label="Quotes" name="quote" choices={QUOTES} />
    <ListedOption label="First line" name="header" choices={{ true: 'Names of columns', false: 'Data' }} />
    <ListedOption label="Last line" name="footer" choices={{ true: 'Totals, to leave out', false: 'Data' }} />
    <ListedOption label="Dates" name="date_order" choices={DATE_ORDERS} />
    <ListedOption label="Numbers" name="decimal_separator" choices={{ '.': '1,234.5', ',': '1.234,5' }} />
    <TypedOption label="Lines to skip" name="skip_lines" />
    {createsTable ? (
      <ListedOption label="Types" name="all_text" choices={{ true: 'All text' }} />
    ) : (
      <TypedOption label="Bad rows to set aside" name="max_errors" unset="0" />
    )}
  </div>
);
