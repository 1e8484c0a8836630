CREATE TABLE t (id INT, doc JSON);
INSERT INTO t VALUES (1, '{"a": [1, {"b": "x, \\"y\\": ]"}, [2, 3]], "id": 18446744073709551615, "été": null}'), (2, '[{"a": "é"}, 2.5, true]'), (3, '"text"'), (4, '{}'), (5, NULL);
#> 5 inserted

SELECT JSON_EXTRACT(doc, '$.a[1].b'), JSON_UNQUOTE(JSON_EXTRACT(doc, '$.a[1].b')), JSON_EXTRACT(doc, '$.id'), JSON_EXTRACT(doc, '$."été"'), JSON_EXTRACT(doc, '$[0].a') FROM t ORDER BY id;
#> "x, \"y\": ]" | x, "y": ] | 18446744073709551615 | null | [1, {"b": "x, \"y\": ]"}, [2, 3]]
#> NULL | NULL | NULL | NULL | "é"
#> NULL | NULL | NULL | NULL | NULL
#> NULL | NULL | NULL | NULL | NULL
#> NULL | NULL | NULL | NULL | NULL
SELECT JSON_EXTRACT(doc, '$.a[last]'), JSON_EXTRACT(doc, '$[1 to 5]'), JSON_EXTRACT(doc, '$**.b'), JSON_EXTRACT(doc, '$.a[*]', '$.id'), JSON_EXTRACT(doc, CONCAT('$[', id, ']')) FROM t ORDER BY id;
#> [2, 3] | NULL | ["x, \"y\": ]"] | [1, {"b": "x, \"y\": ]"}, [2, 3], 18446744073709551615] | NULL
#> NULL | [2.5, true] | NULL | NULL | true
#> NULL | NULL | NULL | NULL | NULL
#> NULL | NULL | NULL | NULL | NULL
#> NULL | NULL | NULL | NULL | NULL
-- @differs MariaDB lacks the arrows
SELECT doc->'$[0]', doc->>'$[0].a', doc->>'$', doc->>'$.été' FROM t WHERE id > 1 ORDER BY id;
#> {"a": "é"} | é | [{"a": "é"}, 2.5, true] | NULL
#> "text" | NULL | text | NULL
#> {} | NULL | {} | NULL
#> NULL | NULL | NULL | NULL
SELECT JSON_TYPE(doc), JSON_DEPTH(doc), JSON_LENGTH(doc), JSON_LENGTH(doc, '$.a'), JSON_KEYS(doc), JSON_VALUE(doc, '$.a[0]'), JSON_CONTAINS_PATH(doc, 'one', '$.z', '$.a'), JSON_CONTAINS_PATH(doc, 'all', '$.z', '$.a') FROM t ORDER BY id;
#> OBJECT | 4 | 3 | 3 | ["a", "id", "été"] | 1 | 1 | 0
#> ARRAY | 3 | 3 | NULL | NULL | NULL | 0 | 0
#> STRING | 1 | 1 | NULL | NULL | NULL | 0 | 0
#> OBJECT | 1 | 0 | NULL | [] | NULL | 0 | 0
#> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
SELECT JSON_VALID('{"a": 1}'), JSON_VALID('{a: 1}'), JSON_VALID(''), JSON_VALID('[1,]'), JSON_VALID('01'), JSON_VALID('"\\ud83d"'), JSON_VALID('null'), JSON_VALID(NULL);
#> 1 | 0 | 0 | 0 | 0 | 0 | 1 | NULL
SELECT JSON_QUOTE('a "é"\n\\'), JSON_QUOTE(''), JSON_UNQUOTE('"\\u00e9\\ud83d\\ude00"'), JSON_UNQUOTE('no "quotes"'), JSON_UNQUOTE(NULL);
#> "a \"é\"\n\\" | "" | é😀 | no "quotes" | NULL

SELECT JSON_ARRAY(), JSON_ARRAY(1, -2.50, 'é', NULL, TRUE, 1 > 2, DATE'2024-01-02', JSON_OBJECT()), JSON_OBJECT('a', id, 'bb', doc) FROM t WHERE id > 2 ORDER BY id;
#> [] | [1, -2.50, "é", null, true, false, "2024-01-02", {}] | {"a": 3, "bb": "text"}
#> [] | [1, -2.50, "é", null, true, false, "2024-01-02", {}] | {"a": 4, "bb": {}}
#> [] | [1, -2.50, "é", null, true, false, "2024-01-02", {}] | {"a": 5, "bb": null}
SELECT JSON_SET('{"a": 1, "b": [2]}', '$.a', 10, '$.b[5]', 'x', '$.c', NULL, '$.d.e', 1), JSON_INSERT('{"a": 1}', '$.a', 10, '$.b', 2), JSON_REPLACE('{"a": 1}', '$.a', 10, '$.b', 2), JSON_SET('1', '$[1]', 2), JSON_SET('1', NULL, 2);
#> {"a": 10, "b": [2, "x"], "c": null} | {"a": 1, "b": 2} | {"a": 10} | [1, 2] | NULL
SELECT JSON_REMOVE('["a", ["b", "c"], "d"]', '$[1][0]', '$[0]', '$[9]'), JSON_REMOVE('{"a": 1}', '$.a'), JSON_ARRAY_APPEND('["a", ["b"]]', '$[1]', 1, '$[0]', 2), JSON_ARRAY_INSERT('["a", ["b"]]', '$[1]', 'x', '$[100]', 'y', '$[2][0]', 'z');
#> [["c"], "d"] | {} | [["a", 2], ["b", 1]] | ["a", "x", ["z", "b"], "y"]
SELECT JSON_MERGE_PRESERVE('{"a": 1, "b": 2}', '{"a": 3, "c": 4}', '{"a": 5}'), JSON_MERGE_PRESERVE('[1]', '{"a": 1}', '2'), JSON_MERGE_PATCH('{"a": 1, "b": {"c": 2}}', '{"a": null, "b": {"d": {"e": null}}}'), JSON_MERGE_PATCH(NULL, '[1]'), JSON_MERGE_PATCH(NULL, '{}'), JSON_MERGE_PATCH('{}', NULL);
#> {"a": [1, 3, 5], "b": 2, "c": 4} | [1, {"a": 1}, 2] | {"b": {"c": 2, "d": {}}} | [1] | NULL | NULL
SELECT JSON_CONTAINS('{"a": 1, "b": [1, 2]}', '{"b": [2]}'), JSON_CONTAINS('[1, 2]', '[2, 3]'), JSON_CONTAINS('[1, 2]', '2.0'), JSON_CONTAINS('{"a": 1}', '1', '$.a'), JSON_CONTAINS('1', '[1]');
#> 1 | 0 | 1 | 1 | 0
-- @differs MariaDB gives 0
SELECT JSON_CONTAINS('{"a": 1}', '1', '$.b');
#> NULL
SELECT JSON_OVERLAPS('[1, 3]', '[3, 4]'), JSON_OVERLAPS('[[1, 2]]', '[1, 2]'), JSON_OVERLAPS('{"a": 1, "b": 2}', '{"b": 2}'), JSON_OVERLAPS('{"a": 1}', '{"a": 2}'), JSON_OVERLAPS('5', '[5]'), JSON_OVERLAPS('5', '"5"');
#> 1 | 0 | 1 | 0 | 1 | 0
SET @doc = '["abc", [{"k": "10%"}, "déf"], {"x": "abc"}]';
SELECT JSON_SEARCH(@doc, 'one', 'abc'), JSON_SEARCH(@doc, 'all', '%b%'), JSON_SEARCH(@doc, 'all', 'd_f'), JSON_SEARCH(@doc, 'all', '10!%', '!'), JSON_SEARCH(@doc, 'all', 'abc', NULL, '$[2]'), JSON_SEARCH(@doc, 'all', 'ABC');
#> "$[0]" | ["$[0]", "$[2].x"] | "$[1][1]" | "$[1][0].k" | "$[2].x" | NULL
-- @differs MariaDB lacks MEMBER OF
SELECT 17 MEMBER OF ('[23, 17.0]'), '17' MEMBER OF ('[17]'), JSON_ARRAY(4, 5) MEMBER OF ('[[4, 5]]'), NULL MEMBER OF ('[null]');
#> 1 | 0 | 1 | NULL

-- Keys are sorted by length and the last of equal ones wins. Integers of 64 bits are exact, and other numbers are doubles.
-- @differs MariaDB keeps JSON as it was written
SELECT CAST(' {"bb":1,"c":2,"bb":3,"a b":"\\u0041\\/"} ' AS JSON), CAST('[-9223372036854775808, 18446744073709551616, 1.50, 1E2, -0, -0.0, 1e-30]' AS JSON);
#> {"c": 2, "bb": 3, "a b": "A/"} | [-9223372036854775808, 1.8446744073709552e19, 1.5, 100.0, 0, -0.0, 1e-30]
-- @differs MariaDB writes these values in other ways
SELECT JSON_ARRAY(1e0, 12345678901234567890123.456, TIME'10:00:00', TIMESTAMP'2024-01-02 03:04:05', x'CAFE'), JSON_TYPE(CAST(1.50 AS JSON)), JSON_TYPE('18446744073709551615'), JSON_SEARCH('{"a b": "x"}', 'one', 'x');
#> [1.0, 12345678901234567890123.456, "10:00:00.000000", "2024-01-02 03:04:05.000000", "base64:type15:yv4="] | DECIMAL | UNSIGNED INTEGER | "$.\"a b\""
-- @differs MariaDB indents by four
SELECT REPLACE(JSON_PRETTY('{"a": [1, {}], "b": []}'), '\n', '/');
#> {/  "a": [/    1,/    {}/  ],/  "b": []/}
-- @differs MariaDB compares JSON as text
SELECT JSON_EXTRACT('[true, "b", [1], 10, -2.5, null, {"a": 1}, false, 9.5, "a", [], -10, [1, 0], 0, -2]', CONCAT('$[', number, ']')) AS value FROM numbers(15) ORDER BY value;
#> null
#> -10
#> -2.5
#> -2
#> 0
#> 9.5
#> 10
#> "a"
#> "b"
#> {"a": 1}
#> []
#> [1]
#> [1, 0]
#> false
#> true
-- @differs MariaDB compares JSON as text
SELECT CAST('1.0' AS JSON) = 1, CAST('"1"' AS JSON) = 1, CAST('"é"' AS JSON) = 'é', CAST('9007199254740993' AS JSON) > 9007199254740992e0, CAST('2.5' AS JSON) * 2, CAST(CAST('"2024-01-02"' AS JSON) AS DATE), JSON_VALUE('{"a": "1.25"}', '$.a' RETURNING DECIMAL(3, 1));
#> 1 | 0 | 1 | 1 | 5 | 2024-01-02 | 1.3

SELECT JSON_SET('{}', '$.a');
#> ERROR 1582 (42000): Incorrect parameter count in the call to native function 'json_set'
-- @differs MariaDB gives NULL or another code for each of these faults
SELECT JSON_EXTRACT('{"a": 1,}', '$.a');
#> ERROR 3141 (22032): Invalid JSON text in argument 1 to function json_extract: "Missing a name for object member." at position 8.
-- @differs as above
SELECT JSON_EXTRACT(doc, '$.a[') FROM t;
#> ERROR 3143 (42000): Invalid JSON path expression. The error is around character position 4.
-- @differs as above
SELECT JSON_LENGTH(5);
#> ERROR 3146 (22032): Invalid data type for JSON data in argument 1 to function json_length; a JSON string or JSON type is required.
-- @differs as above
SELECT JSON_KEYS(x'7B7D');
#> ERROR 3144 (22032): Cannot create a JSON value from a string with CHARACTER SET 'binary'.
-- @differs as above
SELECT JSON_SET('{}', '$.*', 1);
#> ERROR 3149 (42000): In this situation, path expressions may not contain the * and ** tokens or an array range.
-- @differs as above
SELECT JSON_REMOVE('{}', '$');
#> ERROR 3153 (42000): The path expression '$' is not allowed in this context.
-- @differs as above
SELECT JSON_ARRAY_INSERT('[]', '$.a', 1);
#> ERROR 3165 (42000): A path expression is not a path to a cell in an array.
-- @differs as above
SELECT JSON_OBJECT(NULL, 1);
#> ERROR 3158 (22032): JSON documents may not contain NULL member names.
-- @differs as above
SELECT JSON_CONTAINS_PATH('{}', 'some', '$');
#> ERROR 3154 (42000): The oneOrAll argument to json_contains_path may take these values: 'one' or 'all'.
-- @differs as above
SELECT JSON_DEPTH(REPEAT('[', 1000000));
#> ERROR 3157 (22032): The JSON document exceeds the maximum depth of 100.
-- @differs as above
SELECT JSON_ARRAY(CAST(CONCAT(REPEAT('[', 100), REPEAT(']', 100)) AS JSON));
#> ERROR 3157 (22032): The JSON document exceeds the maximum depth of 100.
-- @differs as above
INSERT INTO t VALUES (6, '[1e999]');
#> ERROR 3140 (22032): Invalid JSON text: "Number too big to be stored in double." at position 1 for column 'doc' at row 1

-- Repeated parts are tried once.
-- @differs MariaDB tries each pair, which takes seconds
SELECT JSON_CONTAINS(CONCAT('[', REPEAT('[1], ', 5000), '[2, 3]]'), CONCAT('[', REPEAT('[2], ', 5000), '[3]]'));
#> 1
