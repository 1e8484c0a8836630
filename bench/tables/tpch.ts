// Tables with TPC-H's schema, sizes, key relationships and value ranges. The values are not dbgen's,
// so results and timings are comparable only between engines loaded from these same files.
import { quote } from '../engines/duckdb.ts';
import type { BenchTable } from './table.ts';

const MONEY = 'DECIMAL(15,2)';
const list = (items: string, separator = ' '): string => `[${items.split(separator).map(quote)}]`;

const NATIONS = list(
  'ALGERIA,ARGENTINA,BRAZIL,CANADA,EGYPT,ETHIOPIA,FRANCE,GERMANY,INDIA,INDONESIA,IRAN,IRAQ,JAPAN,JORDAN,KENYA,MOROCCO,MOZAMBIQUE,PERU,CHINA,ROMANIA,SAUDI ARABIA,VIETNAM,RUSSIA,UNITED KINGDOM,UNITED STATES',
  ',',
);
const COLOURS = `(${list('green forest almond azure beige black blue brown coral cream cyan gold grey ivory khaki lemon lime linen navy olive peach plum red rose snow tan white')} || list_transform(range(65), lambda n: 'shade' || n))`;
const WORDS = list(
  'special requests pending deposits accounts packages final regular express ironic even bold silent quickly slowly carefully above along among across after about the ideas foxes sleep wake haggle nag cajole boost detect use are unusual blithely furiously theodolites instructions platelets',
);

const words = (key: string, stream: number, count: number, pool = WORDS): string =>
  `concat_ws(' ', ${Array.from({ length: count }, (_, i) => `pick(${pool}, ${key}, ${stream + i})`)})`;
const money = (key: string, stream: number, lowCents: number, highCents: number): string =>
  `(${lowCents} + below(${key}, ${stream}, ${highCents - lowCents + 1})) * 0.01`;
const label = (prefix: string, key: string): string => `'${prefix}#' || lpad((${key})::TEXT, 9, '0')`;
const retailPrice = (part: string): string => `(90000 + ${part} // 10 % 20001 + 100 * (${part} % 1000)) * 0.01`;

type Column = [name: string, type: string, value: string];

function party(prefix: string, name: string, stream: number): Column[] {
  return [
    [`${prefix}_name`, 'VARCHAR(25)', label(name, 'i')],
    [`${prefix}_address`, 'VARCHAR(40)', `left(md5(bits(i, ${stream})::TEXT), 10 + below(i, ${stream + 1}, 23))`],
    [`${prefix}_nationkey`, 'INT', `below(i, ${stream + 2}, 25)`],
    [
      `${prefix}_phone`,
      'CHAR(15)',
      `concat_ws('-', 10 + below(i, ${stream + 2}, 25), 100 + below(i, 1, 900), 100 + below(i, 2, 900), 1000 + below(i, 3, 9000))`,
    ],
    [`${prefix}_acctbal`, MONEY, money('i', stream + 3, -99999, 999999)],
  ];
}

function tables(scale: number): Record<string, { from: string; columns: Column[] }> {
  const [suppliers, parts, customers, orders] = [1e4, 2e5, 15e4, 15e5].map((n) => Math.round(n * scale));
  const ids = (count: number): string => `range(1, ${count + 1}) t(i)`;
  const supplierOf = (part: string, n: string): string =>
    `(${part} + ${n} * (${suppliers} // 4 + (${part} - 1) // ${suppliers})) % ${suppliers} + 1`;
  const lines = `(SELECT *, i * 8 + n AS k, 1 + below(k, 60, ${parts}) AS part, 1 + below(k, 61, 50) AS quantity,
      placed + 1 + below(k, 62, 121)::INT AS shipped, shipped + 1 + below(k, 63, 30)::INT AS received
    FROM (SELECT i, unnest(range(1, 2 + below(i, 64, 7))) AS n, DATE '1992-01-01' + below(i, 65, 2406)::INT AS placed FROM ${ids(orders)}))`;
  const orderKey = '(i // 8) * 32 + i % 8';
  return {
    region: {
      from: ids(5),
      columns: [
        ['r_regionkey', 'INT', 'i - 1'],
        ['r_name', 'CHAR(25)', `${list('AFRICA,AMERICA,ASIA,EUROPE,MIDDLE EAST', ',')}[i]`],
        ['r_comment', 'VARCHAR(152)', words('i', 100, 10)],
      ],
    },
    nation: {
      from: ids(25),
      columns: [
        ['n_nationkey', 'INT', 'i - 1'],
        ['n_name', 'CHAR(25)', `${NATIONS}[i]`],
        ['n_regionkey', 'INT', '[0,1,1,1,4,0,3,3,2,2,4,4,2,4,0,0,0,1,2,3,4,2,3,3,1][i]'],
        ['n_comment', 'VARCHAR(152)', words('i', 120, 10)],
      ],
    },
    supplier: {
      from: ids(suppliers),
      columns: [
        ['s_suppkey', 'BIGINT', 'i'],
        ...party('s', 'Supplier', 10),
        [
          's_comment',
          'VARCHAR(101)',
          `left(CASE WHEN unit(i, 15) < 0.0005 THEN 'Customer and Complaints ' ELSE '' END || ${words('i', 140, 8)}, 101).trim()`,
        ],
      ],
    },
    customer: {
      from: ids(customers),
      columns: [
        ['c_custkey', 'BIGINT', 'i'],
        ...party('c', 'Customer', 20),
        ['c_mktsegment', 'CHAR(10)', `pick(${list('AUTOMOBILE BUILDING FURNITURE MACHINERY HOUSEHOLD')}, i, 25)`],
        ['c_comment', 'VARCHAR(117)', words('i', 160, 9)],
      ],
    },
    part: {
      from: ids(parts),
      columns: [
        ['p_partkey', 'BIGINT', 'i'],
        ['p_name', 'VARCHAR(55)', words('i', 180, 5, COLOURS)],
        ['p_mfgr', 'CHAR(25)', "'Manufacturer#' || (1 + below(i, 30, 5))"],
        ['p_brand', 'CHAR(10)', "'Brand#' || (1 + below(i, 30, 5)) || (1 + below(i, 31, 5))"],
        [
          'p_type',
          'VARCHAR(25)',
          `concat_ws(' ', pick(${list('STANDARD SMALL MEDIUM LARGE ECONOMY PROMO')}, i, 32), pick(${list('ANODIZED BURNISHED PLATED POLISHED BRUSHED')}, i, 33), pick(${list('TIN NICKEL BRASS STEEL COPPER')}, i, 34))`,
        ],
        ['p_size', 'INT', '1 + below(i, 35, 50)'],
        [
          'p_container',
          'CHAR(10)',
          `pick(${list('SM LG MED JUMBO WRAP')}, i, 36) || ' ' || pick(${list('CASE BOX BAG JAR PKG PACK CAN DRUM')}, i, 37)`,
        ],
        ['p_retailprice', MONEY, retailPrice('i')],
        ['p_comment', 'VARCHAR(25)', words('i', 200, 2)],
      ],
    },
    partsupp: {
      from: `(SELECT i, unnest(range(4)) AS n FROM ${ids(parts)})`,
      columns: [
        ['ps_partkey', 'BIGINT', 'i'],
        ['ps_suppkey', 'BIGINT', supplierOf('i', 'n')],
        ['ps_availqty', 'INT', '1 + below(i * 4 + n, 40, 9999)'],
        ['ps_supplycost', MONEY, money('i * 4 + n', 41, 100, 100000)],
        ['ps_comment', 'VARCHAR(199)', words('i * 4 + n', 220, 15)],
      ],
    },
    orders: {
      from: `(SELECT i, any_value(placed) AS placed, sum(quantity * ${retailPrice('part')}) AS total,
        min(shipped) AS earliest, max(shipped) AS latest FROM ${lines} GROUP BY i ORDER BY i)`,
      columns: [
        ['o_orderkey', 'BIGINT', orderKey],
        ['o_custkey', 'BIGINT', `below(i, 50, ${Math.floor(customers / 3)}) * 3 + 1 + below(i, 51, 2)`],
        [
          'o_orderstatus',
          'CHAR(1)',
          "CASE WHEN latest <= '1995-06-17' THEN 'F' WHEN earliest > '1995-06-17' THEN 'O' ELSE 'P' END",
        ],
        ['o_totalprice', MONEY, 'total'],
        ['o_orderdate', 'DATE', 'placed'],
        ['o_orderpriority', 'CHAR(15)', `pick(${list('1-URGENT,2-HIGH,3-MEDIUM,4-NOT SPECIFIED,5-LOW', ',')}, i, 52)`],
        ['o_clerk', 'CHAR(15)', label('Clerk', `1 + below(i, 53, ${Math.ceil(1000 * scale)})`)],
        ['o_shippriority', 'INT', '0'],
        ['o_comment', 'VARCHAR(79)', words('i', 240, 6)],
      ],
    },
    lineitem: {
      from: lines,
      columns: [
        ['l_orderkey', 'BIGINT', orderKey],
        ['l_partkey', 'BIGINT', 'part'],
        ['l_suppkey', 'BIGINT', supplierOf('part', 'below(k, 66, 4)')],
        ['l_linenumber', 'INT', 'n'],
        ['l_quantity', MONEY, 'quantity'],
        ['l_extendedprice', MONEY, `quantity * ${retailPrice('part')}`],
        ['l_discount', MONEY, money('k', 67, 0, 10)],
        ['l_tax', MONEY, money('k', 68, 0, 8)],
        ['l_returnflag', 'CHAR(1)', "CASE WHEN received <= '1995-06-17' THEN pick(['R', 'A'], k, 69) ELSE 'N' END"],
        ['l_linestatus', 'CHAR(1)', "CASE WHEN shipped > '1995-06-17' THEN 'O' ELSE 'F' END"],
        ['l_shipdate', 'DATE', 'shipped'],
        ['l_commitdate', 'DATE', 'placed + 30 + below(k, 70, 61)::INT'],
        ['l_receiptdate', 'DATE', 'received'],
        [
          'l_shipinstruct',
          'CHAR(25)',
          `pick(${list('DELIVER IN PERSON,COLLECT COD,NONE,TAKE BACK RETURN', ',')}, k, 71)`,
        ],
        ['l_shipmode', 'CHAR(10)', `pick(${list('REG AIR,AIR,RAIL,SHIP,TRUCK,MAIL,FOB', ',')}, k, 72)`],
        ['l_comment', 'VARCHAR(52)', words('k', 260, 4)],
      ],
    },
  };
}

/** The rows of `orders` at scale 1. */
export const ORDERS_PER_SCALE = 1_500_000;

/** Each generator takes the number of orders, which sets the size of every table. */
export const tpchTables: readonly BenchTable[] = Object.entries(tables(1)).map(([name, { columns }]) => ({
  name,
  columns: columns.map(([column, type]) => `${column} ${type} NOT NULL`),
  generator(orders) {
    const table = tables(orders / ORDERS_PER_SCALE)[name];
    const values = table.columns.map(([column, type, value]) => `(${value})::${type} AS ${column}`);
    return { select: `SELECT ${values} FROM ${table.from}` };
  },
}));
