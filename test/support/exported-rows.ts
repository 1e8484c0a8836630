// A table of every type, with the values that a file format is likeliest to spoil.
export const EVERY_TYPE = `(
  id INT NOT NULL, tiny TINYINT, small SMALLINT UNSIGNED, medium MEDIUMINT, plain INT UNSIGNED, big BIGINT,
  huge BIGINT UNSIGNED, flag BOOLEAN, era YEAR, single FLOAT, wide DOUBLE, price DECIMAL(9,2), total DECIMAL(18,18),
  vast DECIMAL(38,10), day DATE, moment DATETIME(6), instant TIMESTAMP(3) NULL, span TIME(2), words VARCHAR(200),
  choice ENUM('b', 'a,c'), raw VARBINARY(20), document JSON
)`;

export const EDGE_ROWS = String.raw`VALUES
  (1, -128, 0, -8388608, 0, -9223372036854775808, 0, 0, 1901, -1.5, -1.7976931348623157e308, -9999999.99,
    -0.999999999999999999, -9999999999999999999999999999.9999999999, '1000-01-01', '1000-01-01 00:00:00',
    '1970-01-01 00:00:01', '00:00:00', '', 'b', '', '[]'),
  (2, 127, 65535, 8388607, 4294967295, 9223372036854775807, 18446744073709551615, 2, 2155, 1.25e30, 5e-324, 9999999.99,
    0.000000000000000001, 9999999999999999999999999999.9999999999, '9999-12-31', '9999-12-31 23:59:59.999999',
    '2038-01-19 03:14:07.999', '23:59:59.99', 'a,b;"c"\t\\ \r\n\0 é😀 and a tail of more than sixteen bytes"', 'a,c',
    'a\0\n,"\\', '{"a": [1, "x\\ny"], "b": null}'),
  (3, ${Array(21).fill('NULL').join(', ')}),
  (4, 9, 10, 99999, 100000000, 9999999999999999, 10000000000000000, 1, 0, 0.1, 0.30000000000000004, -0.05, 0, -0.5,
    '1969-12-31', '1969-12-31 23:59:59.5', '2024-02-29 12:00:00', '12:34:56.7', 'NULL', 'b', '\\N', '{}'),
  (5, 0, 1, -1, 99999999, -100000000, 7, 0, 2024, 123456, 1234.5678, 0, 0.5, 12345678.9, '2024-02-29',
    '2024-02-29 01:02:03', '2024-02-29 01:02:03', '01:02:03', ' \\N ', 'b', 'NULL', '[1.5]')`;
