let latest = 0;

/** Microseconds since 1970. No two readings are equal, so a statement's NOW is clearly before or after each commit. */
export function clockMicros(): number {
  latest = Math.max(latest + 1, Date.now() * 1000);
  return latest;
}
