// A program in a real terminal, which a private tmux server provides.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Workstation } from './workstation.ts';

export interface Terminal extends AsyncDisposable {
  type(text: string): Promise<void>;
  /** By tmux's name for it, such as `Enter` or `C-c`. */
  press(key: string): Promise<void>;
  screen(): Promise<string>;
  waitFor(pattern: RegExp): Promise<void>;
}

export async function openTerminal(station: Workstation, command: readonly string[]): Promise<Terminal> {
  // The server of an earlier terminal may still be ending.
  const socket = join(station.home, randomUUID());
  const tmux = async (...args: string[]): Promise<string> =>
    String(await station.run('tmux', ['-S', socket, '-f', '/dev/null', ...args]));
  await tmux('new-session', '-d', '-x', '160', '-y', '100', ...command);
  const screen = (): Promise<string> => tmux('capture-pane', '-p');
  return {
    screen,
    // tmux takes a final semicolon as the end of its own command.
    type: async (text) => void (await tmux('send-keys', '-l', text.replace(/;$/, '\\;'))),
    press: async (key) => void (await tmux('send-keys', key)),
    waitFor: (pattern) => expect.poll(screen, { timeout: 60_000, interval: 200 }).toMatch(pattern),
    [Symbol.asyncDispose]: async () => void (await tmux('kill-server')),
  };
}
