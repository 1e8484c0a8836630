CREATE DATABASE shop;
USE shop;
CREATE TABLE customers (
  id INT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
  name VARCHAR(40) NOT NULL COMMENT 'as they write it',
  UNIQUE KEY by_name (name)
) COMMENT 'who buys';
CREATE TABLE orders (
  id BIGINT UNSIGNED NOT NULL PRIMARY KEY,
  customer_id INT UNSIGNED,
  amount DECIMAL(12, 2) NOT NULL DEFAULT 1.50,
  placed DATETIME(6),
  state ENUM('open', 'paid') NOT NULL DEFAULT 'open',
  receipt BLOB,
  KEY by_time (placed, state),
  CONSTRAINT buyer FOREIGN KEY (customer_id) REFERENCES customers (id),
  CONSTRAINT positive CHECK (amount > 0)
);
CREATE VIEW totals AS SELECT customer_id, SUM(amount) AS total FROM orders GROUP BY customer_id;
INSERT INTO customers (name) VALUES ('Ann'), ('Zoë 😀');
INSERT INTO orders VALUES
  (1, 1, 10.50, '2024-01-02 03:04:05.123456', 'paid', X'00FF27'),
  (2, 1, 0.25, NULL, 'open', NULL),
  (18446744073709551615, 2, 9999999999.99, '2024-02-29 00:00:00', 'open', '');
