CREATE TABLE t (id INT PRIMARY KEY, n INT);
INSERT INTO t VALUES (1, 10), (2, 20);
#> 2 inserted

-- A transaction sees its own writes, and can change them again.
BEGIN;
INSERT INTO t VALUES (3, 30), (4, 40);
#> 2 inserted
UPDATE t SET n = n + 1 WHERE id IN (1, 3);
#> Rows matched: 2  Changed: 2
DELETE FROM t WHERE id IN (2, 4);
#> 2 deleted
SELECT * FROM t;
#> 1 | 11
#> 3 | 31
ROLLBACK;
SELECT * FROM t;
#> 1 | 10
#> 2 | 20

-- A failed statement undoes only itself, and a deleted key is free again.
START TRANSACTION;
INSERT INTO t VALUES (3, 30);
#> 1 inserted
INSERT INTO t VALUES (4, 40), (3, 31);
#> ERROR 1062 (23000): Duplicate entry '3' for key 't.PRIMARY'
DELETE FROM t WHERE id = 1;
#> 1 deleted
INSERT INTO t VALUES (1, 11);
#> 1 inserted
COMMIT WORK;
SELECT * FROM t;
#> 1 | 11
#> 2 | 20
#> 3 | 30

-- Rolling back to a savepoint keeps it, and forgets later ones.
BEGIN WORK;
SAVEPOINT a;
DELETE FROM t WHERE id = 1;
#> 1 deleted
SAVEPOINT b;
DELETE FROM t;
#> 2 deleted
ROLLBACK TO SAVEPOINT B;
SELECT id FROM t;
#> 2
#> 3
ROLLBACK TO a;
ROLLBACK TO b;
#> ERROR 1305 (42000): SAVEPOINT b does not exist
INSERT INTO t VALUES (5, 50);
#> 1 inserted
RELEASE SAVEPOINT a;
ROLLBACK TO a;
#> ERROR 1305 (42000): SAVEPOINT a does not exist
COMMIT AND CHAIN;
DELETE FROM t;
#> 4 deleted
ROLLBACK AND NO CHAIN NO RELEASE;
SELECT id FROM t;
#> 1
#> 2
#> 3
#> 5

-- BEGIN, a definition and turning autocommit on each commit what is open.
SET autocommit = 0;
DELETE FROM t WHERE id = 1;
#> 1 deleted
BEGIN;
DELETE FROM t WHERE id = 2;
#> 1 deleted
CREATE TABLE u (n INT);
ROLLBACK;
DELETE FROM t WHERE id = 3;
#> 1 deleted
SET autocommit = 1;
ROLLBACK;
SELECT id FROM t;
#> 5

-- A temporary table's rows roll back. Making one commits nothing.
BEGIN;
INSERT INTO u VALUES (1);
#> 1 inserted
CREATE TEMPORARY TABLE scratch (n INT PRIMARY KEY);
INSERT INTO scratch SELECT n FROM u;
#> 1 inserted
SELECT * FROM scratch;
#> 1
ROLLBACK;
SELECT (SELECT COUNT(*) FROM u), (SELECT COUNT(*) FROM scratch);
#> 0 | 0

START TRANSACTION READ ONLY, WITH CONSISTENT SNAPSHOT;
DELETE FROM t;
#> ERROR 1792 (25006): Cannot execute statement in a READ ONLY transaction.
INSERT INTO scratch VALUES (2);
#> 1 inserted
SET TRANSACTION READ WRITE;
#> ERROR 1568 (25001): Transaction characteristics can't be changed while a transaction is in progress
COMMIT;
SELECT * FROM scratch;
#> 2

-- Without SESSION, it is for one transaction.
SET TRANSACTION ISOLATION LEVEL READ COMMITTED, READ ONLY;
BEGIN;
INSERT INTO u VALUES (1);
#> ERROR 1792 (25006): Cannot execute statement in a READ ONLY transaction.
COMMIT;
INSERT INTO u VALUES (2);
#> 1 inserted
SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;
SELECT @@tx_isolation;
#> READ-COMMITTED
-- @quern
SET SESSION TRANSACTION ISOLATION LEVEL SERIALIZABLE;
#> ERROR 1235 (42000): Quern does not support the isolation level SERIALIZABLE. Use REPEATABLE READ, with SELECT ... FOR UPDATE

LOCK TABLES t WRITE, u READ LOCAL;
INSERT INTO t VALUES (6, 60);
#> 1 inserted
INSERT INTO u VALUES (3);
#> ERROR 1099 (HY000): Table 'u' was locked with a READ lock and can't be updated
LOCK TABLES u WRITE;
DELETE FROM t;
#> ERROR 1100 (HY000): Table 't' was not locked with LOCK TABLES
UNLOCK TABLES;

BEGIN;
SELECT n FROM t WHERE id = 6 FOR UPDATE;
#> 60
SELECT SUM(n) FROM t LOCK IN SHARE MODE;
#> 110
UPDATE t SET n = 61 WHERE id = 6;
#> Rows matched: 1  Changed: 1
COMMIT;

-- @differs InnoDB adds a note
OPTIMIZE TABLE t, scratch;
#> script.scratch | optimize | status | OK
#> script.t | optimize | status | OK
SELECT * FROM t;
#> 5 | 50
#> 6 | 61
