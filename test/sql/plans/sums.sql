CREATE TABLE t (width SMALLINT, big BIGINT, huge DECIMAL(38, 0), ratio DOUBLE);
INSERT INTO t VALUES (4, 9223372036854775807, 9e37, 1e16), (4, 9223372036854775807, 9e37, NULL);
#> 2 inserted
INSERT INTO t VALUES (9, 1, 9e37, NULL), (NULL, NULL, NULL, NULL);
#> 2 inserted

-- SUM(x + k) is SUM(x) + k * COUNT(x). COUNT(*) would count the NULL too.
EXPLAIN SELECT SUM(width), SUM(width + 1), SUM(width - 2) FROM t;
#> Fragment 0 on every thread of every worker
#>   Scan t (2 segments, 4 rows) columns: width
#>   PreAgg aggregates: SUM(width) [int64, 0 to 36], COUNT(width) [int64, 0 to 4]
#>   Exchange to fragment 1, gathered
#> Fragment 1 on one thread
#>   FinalAgg from fragment 0
#>   Project CAST(SUM(width) AS DECIMAL(27,0)) AS sum
#>   Project CAST(sum AS DECIMAL(41,0)) AS sum_2
#>   Project sum_2 + (1 * COUNT(width)) AS sum_3, sum_2 - (2 * COUNT(width)) AS sum_4
#>   Result sum, sum_3, sum_4
#>   Exchange to the coordinator
#> Rules applied: offset_sums, shared_aggregates, narrow_sums, value_ranges, narrow_arithmetic
SELECT SUM(width), SUM(width + 1), SUM(width - 2) FROM t;
#> 17 | 20 | 11
SELECT SUM(width + 1), SUM(width + 2) FROM t WHERE width IS NULL;
#> NULL | NULL

-- Under DISTINCT, k counts once for each value.
-- @find offset_sums
EXPLAIN SELECT SUM(DISTINCT width + 1), SUM(DISTINCT width + 2) FROM t;
#> absent: offset_sums
SELECT SUM(DISTINCT width + 1), SUM(DISTINCT width + 2) FROM t;
#> 15 | 17
-- Doubles round in each row.
-- @find offset_sums
EXPLAIN SELECT SUM(ratio + 1), SUM(ratio + 2) FROM t;
#> absent: offset_sums
-- The rewrite would hide a row's overflow.
-- @find offset_sums
EXPLAIN SELECT SUM(big + 1), SUM(big + 2) FROM t;
#> absent: offset_sums
SELECT SUM(big + 1), SUM(big + 2) FROM t;
#> ERROR 1690 (22003): BIGINT value is out of range in 'add'

-- An exact sum runs in the fewest bits that the column's range and the row count prove enough.
EXPLAIN SELECT SUM(width), SUM(big), SUM(huge) FROM t;
#> Fragment 0 on every thread of every worker
#>   Scan t (2 segments, 4 rows) columns: width, big, huge
#>   PreAgg aggregates: SUM(width) [int64, 0 to 36], SUM(big) [int128, 0 to 36893488147419103228], SUM(huge) [int256, 0 to 360000000000000000000000000000000000000]
#>   Exchange to fragment 1, gathered
#> Fragment 1 on one thread
#>   FinalAgg from fragment 0
#>   Project CAST(SUM(width) AS DECIMAL(27,0)) AS sum, CAST(SUM(big) AS DECIMAL(41,0)) AS sum_2
#>   Result sum, sum_2, SUM(huge)
#>   Exchange to the coordinator
#> Rules applied: narrow_sums, value_ranges
SELECT SUM(width), SUM(big), SUM(huge) FROM t;
#> 17 | 18446744073709551615 | 270000000000000000000000000000000000000
SET disabled_optimizations = 'narrow_sums';
EXPLAIN SELECT SUM(width) FROM t;
#> Fragment 0 on every thread of every worker
#>   Scan t (2 segments, 4 rows) columns: width
#>   PreAgg aggregates: SUM(width) [int128, 0 to 36]
#>   Exchange to fragment 1, gathered
#> Fragment 1 on one thread
#>   FinalAgg from fragment 0
#>   Result SUM(width)
#>   Exchange to the coordinator
#> Rules applied: value_ranges
SELECT SUM(width) FROM t;
#> 17
