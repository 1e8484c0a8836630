import { processesOf } from '../activity/processes.ts';
import { integer, systemTable, text } from './declaration.ts';

export const processlist = systemTable(processesOf, {
  ID: integer(({ id }) => id),
  USER: text(({ user }) => user),
  HOST: text(({ host }) => host),
  DB: text(({ database }) => database),
  COMMAND: text(({ command }) => command),
  TIME: integer(({ seconds }) => seconds),
  STATE: text(({ state }) => state),
  INFO: text((process) => process.text),
});
