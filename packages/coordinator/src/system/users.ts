import { visibleAccounts } from '../accounts/listings.ts';
import { integer, systemTable, text } from './declaration.ts';

export const users = systemTable(visibleAccounts, {
  user: text(({ user }) => user),
  host: text(({ host }) => host),
  plugin: text(({ method }) => method),
  has_password: integer(({ passwordHash }) => Number(passwordHash !== '')),
  requires_tls: integer(({ requiresTls }) => Number(requiresTls)),
  is_locked: integer(({ isLocked }) => Number(isLocked)),
});
