CREATE TABLE documents (id INT, body JSON);

INSERT INTO documents VALUES (1, '{"b":1,"a":[1,  2]}'), (2, '10'), (3, '9'), (4, '"text"'), (5, 'null'), (6, NULL), (7, 'true'), (8, '9.0'), (9, '[]');
#> 9 inserted

-- @differs MariaDB's JSON is text
SELECT id, body FROM documents ORDER BY body, id;
#> 6 | NULL
#> 5 | null
#> 3 | 9
#> 8 | 9.0
#> 2 | 10
#> 4 | "text"
#> 1 | {"a": [1, 2], "b": 1}
#> 9 | []
#> 7 | true

-- @differs MariaDB's JSON is text
SELECT id, body = 9, body = 'text', body > 9.5, body IN (10, 'text'), body = CAST('{"a": [1, 2], "b": 1}' AS JSON) FROM documents ORDER BY id;
#> 1 | 0 | 0 | 1 | 0 | 1
#> 2 | 0 | 0 | 1 | 1 | 0
#> 3 | 1 | 0 | 0 | 0 | 0
#> 4 | 0 | 1 | 1 | 1 | 0
#> 5 | 0 | 0 | 0 | 0 | 0
#> 6 | NULL | NULL | NULL | NULL | NULL
#> 7 | 0 | 0 | 1 | 0 | 0
#> 8 | 1 | 0 | 0 | 0 | 0
#> 9 | 0 | 0 | 1 | 0 | 0

-- @differs MariaDB's JSON is text
SELECT COUNT(DISTINCT body), MAX(body), SUM(body), MAX(CAST(body AS CHAR)) FROM documents WHERE id IN (2, 3, 8);
#> 2 | 10 | 28 | 9.0

-- @differs MariaDB's JSON is text
SELECT a.id, b.id FROM documents AS a JOIN documents AS b ON a.body = b.body AND a.id < b.id;
#> 3 | 8

-- @differs MariaDB's JSON is text
SELECT CAST(CAST('"2024-02-29"' AS JSON) AS DATE), CAST(CAST('true' AS JSON) AS SIGNED), CAST(CAST(1.5 AS JSON) AS DECIMAL(3, 2));
#> 2024-02-29 | 1 | 1.50

-- @differs MariaDB checks JSON with a constraint
INSERT INTO documents VALUES (10, '{"a": }');
#> ERROR 3140 (22032): Invalid JSON text: "Invalid value." at position 6 for column 'body' at row 1
