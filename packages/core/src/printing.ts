// Numbers, dates and times as MySQL writes them.
import { civilFromDays } from './calendar.ts';
import { isYear, MICROS_PER_DAY, type SqlType } from './types.ts';

const FLOAT_DIGITS = 6;
/** MySQL writes at most this many digits before the point, or zeros after it, rather than use an exponent. */
const PLAIN_DIGITS = 15;

/** Six significant digits. A tie goes to the even digit, where `toPrecision` would round it away from zero. */
function roundFloat(value: number): number {
  const tie = /^(-?\d\.\d{4}[02468])50*(e.*)$/.exec(value.toExponential(30));
  return Number(tie ? tie[1] + tie[2] : value.toPrecision(FLOAT_DIGITS));
}

function formatDouble(value: number): string {
  const magnitude = Math.abs(value);
  // JavaScript agrees with MySQL in this range. MySQL has no NaN or infinity, which can come from files.
  if ((magnitude >= 1e-6 && magnitude < 1e15) || !Number.isFinite(value)) return String(value);
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  if (magnitude === 0) return `${sign}0`;
  const [mantissa, exponentText] = magnitude.toExponential().split('e');
  const exponent = Number(exponentText);
  const digits = mantissa.replace('.', '');
  if (exponent < 0 && exponent >= -PLAIN_DIGITS) return `${sign}0.${'0'.repeat(-exponent - 1)}${digits}`;
  const hasFraction = exponent > 0 && digits.length > exponent + 1;
  return hasFraction ? String(value) : `${sign}${mantissa}e${exponent}`;
}

function formatDecimal(value: bigint | number, scale: number): string {
  if (scale === 0) return String(value);
  const digits = String(value < 0 ? -value : value).padStart(scale + 1, '0');
  return `${value < 0 ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

const pad = (value: number, digits: number): string => String(value).padStart(digits, '0');

function formatDate(days: number): string {
  const { year, month, day } = civilFromDays(days);
  return `${pad(year, 4)}-${pad(month, 2)}-${pad(day, 2)}`;
}

function formatTime(micros: number, fractionDigits: number): string {
  if (micros < 0) return `-${formatTime(-micros, fractionDigits)}`;
  const seconds = Math.floor(micros / 1e6);
  const time = `${pad(Math.floor(seconds / 3600), 2)}:${pad(Math.floor(seconds / 60) % 60, 2)}:${pad(seconds % 60, 2)}`;
  return fractionDigits === 0 ? time : `${time}.${pad(micros % 1e6, 6).slice(0, fractionDigits)}`;
}

function formatDatetime(micros: bigint, fractionDigits: number): string {
  const microsOfDay = ((micros % MICROS_PER_DAY) + MICROS_PER_DAY) % MICROS_PER_DAY;
  const date = formatDate(Number((micros - microsOfDay) / MICROS_PER_DAY));
  return `${date} ${formatTime(Number(microsOfDay), fractionDigits)}`;
}

/** The text of a value, given in the form in which its type holds it. */
export function formatValue(value: bigint | number, type: SqlType): string {
  switch (type.kind) {
    case 'float':
      return formatDouble(type.bits === 32 && value !== 0 ? roundFloat(Number(value)) : Number(value));
    case 'decimal':
      return formatDecimal(value, type.scale);
    case 'date':
      return formatDate(Number(value));
    case 'datetime':
      return formatDatetime(BigInt(value), type.fractionDigits);
    case 'time':
      return formatTime(Number(value), type.fractionDigits);
    default:
      return isYear(type) ? pad(Number(value), 4) : String(value);
  }
}
