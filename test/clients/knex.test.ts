import knex, { type Knex } from 'knex';
import { afterAll, expect, test } from 'vitest';
import { HOST, openWorkstation } from './workstation.ts';

const station = await openWorkstation();
await station.rows('CREATE DATABASE app');

const MIGRATIONS: Readonly<Record<string, Knex.Migration>> = {
  create: {
    up: ({ schema }) =>
      schema
        .createTable('teams', (table) => {
          table.increments();
          table.string('title').notNullable().defaultTo('x').unique();
        })
        .createTable('players', (table) => {
          table.bigIncrements();
          table.integer('team').unsigned().references('teams.id').onDelete('CASCADE');
          table.decimal('fee', 10, 2).index();
          table.float('height');
          table.boolean('retired');
          table.json('details');
          table.enu('side', ['left', 'right']);
          table.uuid('token');
          table.timestamps(true, true);
        }),
    down: ({ schema }) => schema.dropTable('players').dropTable('teams'),
  },
  change: {
    up: ({ schema }) =>
      schema
        .alterTable('teams', (table) => table.renameColumn('title', 'name'))
        .alterTable('players', (table) => {
          table.renameColumn('team', 'team_id');
          table.dropColumn('retired');
          table.string('nickname', 20).after('id');
          table.decimal('fee', 12, 2).alter();
        }),
    down: ({ schema }) => schema.alterTable('teams', (table) => table.renameColumn('name', 'title')),
  },
};

const database = knex({
  client: 'mysql2',
  connection: { host: HOST, port: station.port, user: 'root', database: 'app' },
  migrations: {
    migrationSource: {
      getMigrations: async () => Object.keys(MIGRATIONS),
      getMigrationName: String,
      getMigration: async (name) => MIGRATIONS[String(name)],
    },
  },
});
afterAll(() => database.destroy());

test('migrations run once', async () => {
  expect(await database.migrate.latest()).toEqual([1, ['create', 'change']]);
  expect(await database.migrate.latest()).toEqual([1, []]);
  expect(await database.schema.hasColumn('players', 'team_id')).toBe(true);
  expect(await database.schema.hasColumn('players', 'retired')).toBe(false);
  expect(await database('teams').columnInfo('name')).toEqual({
    type: 'varchar',
    maxLength: 255,
    nullable: false,
    defaultValue: 'x',
  });
});

test('the builder inserts, merges, joins and pages', async () => {
  expect(await database('teams').insert([{ name: 'red' }, {}])).toEqual([1]);
  await database('teams').insert({ id: 2, name: 'blue' }).onConflict('id').merge();
  await database('teams').insert({ id: 1, name: 'ignored' }).onConflict('id').ignore();
  await database('players').insert([
    { team_id: 1, fee: 1.5, height: 1.876, details: JSON.stringify({ foot: 'left' }) },
    { team_id: 2, fee: 2 },
    { team_id: 2, fee: 3 },
  ]);
  const fees = database('players')
    .join('teams', 'teams.id', 'team_id')
    .select('name')
    .sum({ fees: 'fee' })
    .groupBy('name');
  expect(await fees.orderBy('fees').offset(1)).toEqual([{ name: 'blue', fees: '5.00' }]);
  expect(await database('players').whereJsonPath('details', '$.foot', '=', 'left').pluck('height')).toEqual([1.88]);
  expect(await database('teams').whereILike('name', 'r%').pluck('id')).toEqual([1]);
});

test('a failed inner transaction leaves the outer one whole', async () => {
  await database.transaction(async (outer) => {
    await outer('players').where({ id: 1 }).forUpdate();
    await outer('players').where({ id: 1 }).increment('fee', 1);
    const inner = outer.transaction(async (transaction) => {
      await transaction('players').delete();
      await transaction('teams').insert({ name: 'red' });
    });
    await expect(inner).rejects.toMatchObject({ code: 'ER_DUP_ENTRY' });
  });
  expect(await database('players').orderBy('id').pluck('fee')).toEqual(['2.50', '2.00', '3.00']);
});

test('migrations roll back', async () => {
  expect(await database.migrate.rollback()).toEqual([1, ['change', 'create']]);
  expect(await database.schema.hasTable('teams')).toBe(false);
});
