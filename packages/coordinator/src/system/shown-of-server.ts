// The SHOW statements whose answers depend on no database.
import { PRIVILEGE_LEVELS, PRIVILEGES } from '@quern/core';
import type { Show } from '@quern/sql';
import type { StatementContext } from '../statements/context.ts';
import { emptyTable } from './absent.ts';
import { characterSets, collations, engines, plugins } from './capabilities.ts';
import { label, nulls, type OpenTable, tableOf } from './declaration.ts';
import { ENCODING_HEADINGS, whole } from './headings.ts';

export function shownOfServer({ subject }: Show & { kind: 'showOfServer' }, context: StatementContext): OpenTable {
  switch (subject) {
    case 'characterSets':
      return whole(characterSets, context, {
        Charset: 'CHARACTER_SET_NAME',
        Description: 'DESCRIPTION',
        'Default collation': 'DEFAULT_COLLATE_NAME',
        Maxlen: 'MAXLEN',
      });
    case 'collations':
      return whole(collations, context, {
        Collation: 'COLLATION_NAME',
        Charset: 'CHARACTER_SET_NAME',
        Id: 'ID',
        Default: 'IS_DEFAULT',
        Compiled: 'IS_COMPILED',
        Sortlen: 'SORTLEN',
        Pad_attribute: 'PAD_ATTRIBUTE',
      });
    case 'engines':
      return whole(engines, context, {
        Engine: 'ENGINE',
        Support: 'SUPPORT',
        Comment: 'COMMENT',
        Transactions: 'TRANSACTIONS',
        XA: 'XA',
        Savepoints: 'SAVEPOINTS',
      });
    case 'plugins':
      return whole(plugins, context, {
        Name: 'PLUGIN_NAME',
        Status: 'PLUGIN_STATUS',
        Type: 'PLUGIN_TYPE',
        Library: 'PLUGIN_LIBRARY',
        License: 'PLUGIN_LICENSE',
      });
    case 'privileges':
      return tableOf(() => PRIVILEGES, {
        Privilege: label((name) => (name.includes('_') ? name : name[0] + name.slice(1).toLowerCase())),
        Context: label(
          (name) =>
            ({ server: 'Server Admin', database: 'Databases', table: 'Databases,Tables' })[PRIVILEGE_LEVELS[name]],
        ),
        Comment: label(() => ''),
      });
    case 'routines':
      return emptyTable(
        nulls(label, 'Db Name Type Definer Modified Created Security_type Comment'),
        ENCODING_HEADINGS,
      )(context);
  }
}
