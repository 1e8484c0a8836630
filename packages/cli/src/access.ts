// Who may reach a node.
import { isLoopback } from './loopback.ts';

/** `credentials` maps each flag that must be given beyond loopback to its value. */
export async function refuseOpenAccess(host: string, credentials: Record<string, string | undefined>): Promise<void> {
  if (await isLoopback(host)) return;
  const missing = Object.keys(credentials).filter((flag) => credentials[flag] === undefined);
  if (missing.length > 0) throw new Error(`Listening on ${host}, beyond loopback, needs ${missing.join(' and ')}`);
}
