// CSV and TSV as people save them, through LOAD DATA and as tables.
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Connection, RowDataPacket } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startTestServer, type TestServer } from './support/server.ts';

let server: TestServer;
let connection: Connection;
let fileCount = 0;

beforeAll(async () => {
  server = await startTestServer();
  await mkdir(server.importDir, { recursive: true });
  connection = await server.connect({ rowsAsArray: true, typeCast: (field) => field.string('utf8') });
  await connection.query('CREATE DATABASE d');
  await connection.query('USE d');
});
afterAll(() => server.close());

/** Gives the file's name as a literal. */
async function saved(contents: string | Buffer, extension = 'csv'): Promise<string> {
  const name = `f${fileCount++}.${extension}`;
  await writeFile(join(server.importDir, name), contents);
  return `'${name}'`;
}

async function rows(sql: string): Promise<string[]> {
  const [found] = await connection.query<RowDataPacket[][]>(sql);
  return found.map((row) => row.map((value) => String(value ?? 'NULL').trimEnd()).join('|'));
}

async function loaded(columns: string, file: string, clauses = ''): Promise<string[]> {
  await connection.query(`CREATE OR REPLACE TABLE t (${columns})`);
  await connection.query(`LOAD DATA INFILE ${file} INTO TABLE t ${clauses}`);
  return rows('SELECT * FROM t');
}

describe('a file as people save it', () => {
  const COLUMNS = 'id INT, name VARCHAR(20), price DECIMAL(8, 2), day DATE';
  const CLEAN = ['1|Zoë, "Z"|1234.50|2024-03-04', '2|NULL|-0.25|2024-12-25'];
  const BODY = '1,"Zoë, ""Z""",1234.50,2024-03-04\n2,,-0.25,2024-12-25\n';
  const PLAIN = `id,name,price,day\n${BODY}`;

  it.each([
    ['a BOM and CRLF', `\ufeff${PLAIN.replaceAll('\n', '\r\n')}`],
    ['CR', PLAIN.replaceAll('\n', '\r')],
    ['no header', BODY],
    ['a padded header in capitals', `ID , Name,PRICE ,Day\n${BODY}`],
    ['titles and blank rows', `Sales,,,\nSaved,2024-01-01\n\n${PLAIN.replace('\n2', '\n,,,\n  \n2')},,,\n`],
    ['a date as its title', `2024-05-01\n${PLAIN}`],
    ['a title as wide as the table', `Sales,North,Spring,Draft\n\n${PLAIN}`],
    ['comments', `# made by hand, in May, for you, twice\n# second\n${PLAIN}`],
    [
      'quotes around all',
      '"id","name","price","day"\n"1","Zoë, ""Z""","1234.50","2024-03-04"\n"2","","-0.25","2024-12-25"\n',
    ],
    ["Spark's escapes", PLAIN.replace('""Z""', '\\"Z\\"')],
    ['trailing delimiters', PLAIN.replaceAll('\n', ',,\n')],
    ['spaces', 'id, name, price, day\n1, "Zoë, ""Z""", 1234.50, 2024-03-04\n2, , -0.25, 2024-12-25\n'],
    ['German', 'id;name;price;day\n1;"Zoë, ""Z""";1.234,50;04.03.2024\n2;;-0,25;25.12.2024\n'],
    ['American', 'id,name,price,day\n1,"Zoë, ""Z""","1,234.50",3/4/2024\n2,,(0.25),12/25/2024\n'],
    ['a sep line', 'sep=|\nid|name|price|day\n1|Zoë, "Z"|1234.5|4 Mar 2024\n2||−.25|December 25th, 2024\n'],
  ])('gives the same table with %s', async (_, contents) => {
    const file = await saved(contents);
    expect(await loaded(COLUMNS, file)).toEqual(CLEAN);
    expect(await rows(`SELECT * FROM ${file}`)).toEqual(CLEAN);
  });

  it.each([
    ['a title', 'Customers\nfirst_name,city\nAda,Rome\nAlan,Oslo\n'],
    ['a sentence above it', 'Customers, as of May\n\nCITY,First_Name\nRome,Ada\nOslo,Alan\n'],
    ["pandas' row numbers", ',first_name,city\n0,Ada,Rome\n1,Alan,Oslo\n'],
    ["R's row names", '"first_name","city"\n"1","Ada","Rome"\n"2","Alan","Oslo"\n'],
    ['spaces but before quotes', 'first_name, note, city\nAda,"a,b", Rome\nAlan,"c,d", Oslo\n'],
    ['spaces before quotes', 'first_name, city, note\nAda, Rome, "a,b"\nAlan, Oslo, "c,d"\n'],
  ])('finds the header of a file of text with %s', async (_, contents) => {
    const file = await saved(contents);
    expect(await loaded('first_name TEXT, city TEXT', file)).toEqual(['Ada|Rome', 'Alan|Oslo']);
    expect(await rows(`SELECT first_name, city FROM ${file}`)).toEqual(['Ada|Rome', 'Alan|Oslo']);
  });

  it('takes no header for a title where every row has a blank one after it', async () => {
    const file = await saved('name,score\r\r\nAda,absent\r\r\nAlan,1\r\r\nKen,2\r\r\n');
    expect(await rows(`SELECT name FROM ${file}`)).toEqual(['Ada', 'Alan', 'Ken']);
  });

  it.each(['"v"\n"1"\n""\n', '"","v"\n"1","a"\n"2",""\n'])('keeps the empty text of %j', async (contents) => {
    expect((await loaded('v TEXT', await saved(contents))).at(1)).toBe('');
  });

  it('takes a name for one although a row has it as a value', async () => {
    expect(await rows(`SELECT kind FROM ${await saved('name,kind\nname,text\nid,number\n')}`)).toEqual([
      'text',
      'number',
    ]);
  });

  it('matches names that differ in their spaces, unless one is exact', async () => {
    const file = await saved('Home Town,First Name\nRome,Ada\n');
    expect(await loaded('first_name TEXT, homeTown TEXT', file)).toEqual(['Ada|Rome']);
    expect(await loaded('first_name TEXT', file, '(@first_name) SET first_name = UPPER(@first_name)')).toEqual(['ADA']);
    expect(await loaded('a_b INT, ab INT', await saved('a_b\n1\n'))).toEqual(['1|NULL']);
  });

  it('shortens a name that no column may have', async () => {
    const file = await saved(`id,${'Why? '.repeat(20)}a,${'Why? '.repeat(20)}b\n1,2,3\n`);
    await connection.query(`CREATE OR REPLACE TABLE t AS SELECT * FROM ${file}`);
    await connection.query(`LOAD DATA INFILE ${file} INTO TABLE t`);
    expect(await rows('SELECT * FROM t')).toEqual(['1|2|3', '1|2|3']);
  });

  it("tells Spark's backslashes from those of a path", async () => {
    const spark = await saved(['id,text', '1,"5\\""', '2,"\\", \\\\"', '3,C:\\temp', ''].join('\n'));
    expect(await loaded('id INT, text TEXT', spark)).toEqual(['1|5"', '2|", \\', '3|C:\\temp']);
    expect(await loaded('text TEXT, id INT', await saved('"C:\\",1\n"D:\\\\",2\n'))).toEqual(['C:\\|1', 'D:\\\\|2']);
    const late = await saved(`id,text\n${'1,a\n'.repeat(20_000)}2,"{\\"a\\",\\"b\\"}"\n`);
    expect(await rows(`SELECT text FROM ${late} WHERE id = 2`)).toEqual(['{"a","b"}']);
  });

  it("keeps the empty texts that end a database's file of one column", async () => {
    expect(await loaded('v TEXT', await saved('a\n\\N\n\n', 'tsv'))).toEqual(['a', 'NULL', '']);
    expect(await loaded('v TEXT', await saved('a\n\n', 'txt'))).toEqual(['a', '']);
  });

  it("tells a database's TSV from a spreadsheet's", async () => {
    const escaped = await saved('1\t"a"\\tb\\\\\n2\t\\N\n3\t\n', 'tsv');
    expect(await loaded('id INT, text TEXT', escaped)).toEqual(['1|"a"\tb\\', '2|NULL', '3|']);
    const quoted = await saved('text\tid\n"a\t""b"""\t1\nC:\\temp\t2\n\t3\n', 'tsv');
    expect(await loaded('id INT, text TEXT', quoted)).toEqual(['1|a\t"b"', '2|C:\\temp', '3|NULL']);
    const headerless = await saved('1\t"a""b"\n2\t""\n', 'tsv');
    expect(await loaded('id INT, text TEXT', headerless)).toEqual(['1|a"b', '2|']);
  });

  it('keeps a first row of text that names no column', async () => {
    expect(await loaded('a TEXT, b TEXT NOT NULL', await saved('x,y\n1,\n'))).toEqual(['x|y', '1|']);
  });

  it('keeps rows of NULLs where a program wrote them', async () => {
    expect(await rows(`SELECT * FROM ${await saved('"a","b"\n,\n1,2\n')}`)).toEqual(['NULL|NULL', '1|2']);
    expect(await rows(`SELECT * FROM ${await saved('"a"\n1\n\n')}`)).toEqual(['1', 'NULL']);
    const file = await saved('a,b\n,\n1,2\n');
    expect(await rows(`SELECT COUNT(*) FROM file(${file}, keep_empty_rows = TRUE)`)).toEqual(['2']);
  });

  it('names unnamed and repeated columns', async () => {
    expect(await rows(`SELECT column1, a, a_2 FROM ${await saved(',a,A\n1,2,3\n')}`)).toEqual(['1|2|3']);
  });

  it('asks what a row of totals is', async () => {
    const file = await saved('item,size,n\na,S,1\nb,M,2\nTotal,,3\n,,\n');
    await expect(rows(`SELECT SUM(n) FROM ${file}`)).rejects.toThrow(/'Total' at line 4 .*footer = TRUE/);
    expect(await rows(`SELECT SUM(n) FROM file(${file}, footer = TRUE)`)).toEqual(['3']);
    expect(await rows(`SELECT SUM(n) FROM file(${file}, footer = FALSE)`)).toEqual(['6']);
    expect(await rows(`SELECT SUM(n) FROM ${await saved('firm,n\nShell,1\nTotal,2\n')}`)).toEqual(['3']);
  });

  it('refuses a quote that swallows rows', async () => {
    const file = await saved('a,b,c\n1,"Big" Joe,5\n2,"x",6\n');
    await expect(rows(`SELECT * FROM ${file}`)).rejects.toThrow(/line 2 .* lone quote/);
  });
});

describe('inference', () => {
  it.each([
    [['1', 'NA', ' -2 '], 'bigint', ['1', 'NULL', '-2']],
    [['9223372036854775807', '-9223372036854775808'], 'bigint'],
    [['9223372036854775808', '123456789012345678901234567890'], 'decimal(38,0)'],
    [['1', '2.125'], 'decimal(18,3)', ['1.000', '2.125']],
    [['1.5e3', 'NaN', '-inf'], 'double', ['1500', 'NaN', '-Infinity']],
    [['TRUE', 'false'], 'tinyint(1)', ['1', '0']],
    [
      ['2024-01-02', '2024-01-02T03:04:05.5+01:00'],
      'datetime(3)',
      ['2024-01-02 00:00:00.000', '2024-01-02 02:04:05.500'],
    ],
    [['1/31/2024 12:05 AM', '2/1/2024 1:05 pm'], 'datetime', ['2024-01-31 00:05:00', '2024-02-01 13:05:00']],
    [['10:11:12', '1:02 PM'], 'time', ['10:11:12', '13:02:00']],
    ...[
      ['1', '007'],
      ['+4912345', '12'],
      ['12E3', '100'],
      ['1e+3', '9007199254740993'],
      ['1.2.10', '3.4.11'],
      ['10.100.200.123'],
      ['1', '1'.repeat(39)],
      ['2024-01-02', '2024-02-30'],
      ['13/01/2024', '01/13/2024'],
      ['NA', 'Nan'],
    ].map((values): [string[], string] => [values, 'longtext']),
  ])('takes %j for %s', async (values, type, shown = values) => {
    const file = await saved(`id,v\n${values.map((value, id) => `${id},${value}\n`).join('')}`);
    const [, described] = await rows(`DESCRIBE ${file}`);
    expect(described.split('|')[1]).toBe(type);
    expect(await rows(`SELECT v FROM ${file}`)).toEqual(shown);
  });

  it('looks at every column of a wide file', async () => {
    const names = Array.from({ length: 300 }, (_, index) => `c${index}`);
    const file = await saved(`${names}\n${'a,'.repeat(299)}1.50\n`);
    expect(await rows(`SELECT c0, c299 * 2 FROM ${file}`)).toEqual(['a|3.00']);
  });

  it('looks at the last row too', async () => {
    const file = await saved(`a,b,c\n${'1,2,01/02/2024\n'.repeat(150_000)}1.5,x,13/02/2024\n`);
    const expected = ['150001.5|x|2024-02-01'];
    expect(await rows(`SELECT SUM(a), MAX(b), MIN(c) FROM ${file}`)).toEqual(expected);
  });
});

describe('what is ambiguous', () => {
  it('names the line, the value and the option for dates', async () => {
    const file = await saved('id,day\n1,03/04/2024\n');
    await expect(loaded('id INT, day DATE', file)).rejects.toThrow(/'03\/04\/2024'.*date_order.* line 2 /);
    await expect(rows(`SELECT day FROM ${file}`)).rejects.toThrow(/'03\/04\/2024' in column 'day'.*date_order/);
    expect(await rows(`SELECT id FROM ${file}`)).toEqual(['1']);
    expect(await loaded('id INT, day DATE', file, "WITH (date_order = 'mdy')")).toEqual(['1|2024-03-04']);
  });

  it('does so for numbers, unless another column settles it', async () => {
    const columns = 'a DOUBLE, b DOUBLE';
    await expect(loaded(columns, await saved('a;b\n1.234;2\n'))).rejects.toThrow(/'1.234'.*decimal_separator/);
    await expect(loaded(columns, await saved('a,b\n"1,234",2\n'))).rejects.toThrow(/'1,234'.*decimal_separator/);
    expect(await loaded(columns, await saved('a;b\n1.234;2,5\n'))).toEqual(['1234|2.5']);
    expect(await loaded(columns, await saved('a;b\n1.234;2.5\n'))).toEqual(['1.234|2.5']);
    expect(await loaded(columns, await saved('a,b\n1.234,2\n'))).toEqual(['1.234|2']);
    await expect(loaded('a INT, b INT', await saved('a,b\n1.234,2\n'))).rejects.toThrow(/'1.234'.*decimal_separator/);
    expect(await loaded('a INT, b DOUBLE', await saved('a\tb\n1.234\t2,5\n', 'tsv'))).toEqual(['1234|2.5']);
  });
});

describe('values', () => {
  it('reads words for truth and for nothing', async () => {
    const file = await saved('a,b,c,d\nYes,n/a,NA,Infinity\nf,"",,1e2\n');
    expect(await loaded('a BOOL, b INT, c TEXT, d FLOAT', file)).toEqual(['1|NULL|NA|Infinity', '0|NULL|NULL|100']);
  });

  it.each([
    ['TINYINT', '128', 'Out of range'],
    ['INT UNSIGNED', '-1', 'Out of range'],
    ['INT', '12 kg', "Incorrect integer value: '12 kg' for column 'v' at line 2"],
    ['DECIMAL(5, 2)', 'NaN', 'Incorrect decimal value'],
    ['DATE', '45355', 'Incorrect date value'],
    ['DATE', '31/02/2024', 'Incorrect date value'],
  ])('refuses as %s %s', async (type, value, message) => {
    await expect(loaded(`v ${type}`, await saved(`v\n${value}\n`))).rejects.toThrow(message);
  });

  it('keeps the instant of a time with an offset, also in a repeated hour', async () => {
    const file = await saved('t\n2024-10-27T02:30:00+02:00\n2024-10-27T01:30:00Z\n2024-01-01 01:00:00\n');
    await connection.query("SET time_zone = 'Europe/Paris'");
    await loaded('t TIMESTAMP', file);
    await connection.query("SET time_zone = 'UTC'");
    expect(await rows('SELECT * FROM t')).toEqual([
      '2024-10-27 00:30:00',
      '2024-10-27 01:30:00',
      '2024-01-01 00:00:00',
    ]);
  });

  it('decodes the character set that is named, and guesses none', async () => {
    const file = await saved(Buffer.from('v\nZo\xeb \x80\n', 'latin1'));
    await expect(loaded('v TEXT', file)).rejects.toThrow(/CHARACTER SET.* line 2 /);
    expect(await loaded('v TEXT', file, 'CHARACTER SET latin1')).toEqual(['Zoë €']);
    const wide = await saved(Buffer.from('\ufeffv\r\nZoë\r\n', 'utf16le'));
    expect(await loaded('v TEXT', wide, 'CHARACTER SET utf16le')).toEqual(['Zoë']);
    await expect(loaded('v TEXT', wide, 'CHARACTER SET utf16')).rejects.toThrow('other byte order');
    await expect(loaded('v TEXT', await saved('\ufeffZoë\n'), 'CHARACTER SET latin1')).rejects.toThrow(
      'marked as UTF-8',
    );
    await expect(loaded('v BLOB', file, 'CHARACTER SET latin1')).rejects.toThrow("binary column 'v'");
  });
});
