import java.math.BigDecimal;
import java.io.ByteArrayInputStream;
import java.sql.*;
import java.util.*;

/** Uses JDBC on the shop database. Each line that it prints is a subject and what it saw, between tabs. */
public class JdbcClient {
  public static void main(String[] arguments) throws Exception {
    try (Connection connection = DriverManager.getConnection(arguments[0])) {
      if (arguments[1].equals("metadata")) metadata(connection);
      else statements(connection);
    }
  }

  static void print(String subject, Object... values) {
    StringJoiner line = new StringJoiner("\t").add(subject);
    for (Object value : values) line.add(String.valueOf(value));
    System.out.println(line);
  }

  static void printRows(String subject, ResultSet rows, String... columns) throws SQLException {
    while (rows.next()) {
      List<String> values = new ArrayList<>();
      for (String column : columns) values.add(rows.getString(column));
      print(subject, values.toArray());
    }
  }

  static void metadata(Connection connection) throws SQLException {
    DatabaseMetaData data = connection.getMetaData();
    print("product", data.getDatabaseProductName(), data.getDatabaseMajorVersion());
    printRows("catalogs", data.getCatalogs(), "TABLE_CAT");
    printRows("tables", data.getTables("shop", null, "%", new String[] {"TABLE", "VIEW"}), "TABLE_NAME", "TABLE_TYPE");
    printRows("columns", data.getColumns("shop", null, "orders", "%"), "COLUMN_NAME", "TYPE_NAME", "COLUMN_SIZE", "IS_NULLABLE");
    printRows("remarks", data.getColumns("shop", null, "customers", "%"), "REMARKS", "IS_AUTOINCREMENT");
    printRows("primaryKey", data.getPrimaryKeys("shop", null, "orders"), "COLUMN_NAME", "KEY_SEQ");
    printRows("indexes", data.getIndexInfo("shop", null, "customers", false, true), "INDEX_NAME", "COLUMN_NAME", "NON_UNIQUE");
    printRows("imported", data.getImportedKeys("shop", null, "orders"), "FK_NAME", "FKCOLUMN_NAME", "PKTABLE_NAME");
    printRows("exported", data.getExportedKeys("shop", null, "customers"), "FK_NAME", "FKTABLE_NAME", "PKCOLUMN_NAME");
    printRows("crossed", data.getCrossReference("shop", null, "customers", "shop", null, "orders"), "FK_NAME");
    printRows("rowIdentifier", data.getBestRowIdentifier("shop", null, "orders", 0, false), "COLUMN_NAME");
    printRows("routines", data.getProcedures("shop", null, "%"), "PROCEDURE_NAME");
    printRows("routines", data.getFunctions("shop", null, "%"), "FUNCTION_NAME");
    printRows("routines", data.getProcedureColumns("shop", null, "%", "%"), "COLUMN_NAME");
    printRows("privileges", data.getTablePrivileges("shop", null, "%"), "PRIVILEGE");
    printRows("privileges", data.getColumnPrivileges("shop", null, "orders", "%"), "PRIVILEGE");
    ResultSetMetaData result = connection.prepareStatement("SELECT id AS number, amount, receipt FROM orders o WHERE id = ?").getMetaData();
    for (int column = 1; column <= result.getColumnCount(); column++) {
      print("result", result.getColumnLabel(column), result.getTableName(column), result.getColumnName(column),
          result.getColumnClassName(column), result.getScale(column), result.isNullable(column));
    }
    ResultSetMetaData texts = connection.createStatement().executeQuery("SELECT name FROM customers").getMetaData();
    print("width", texts.getColumnTypeName(1), texts.getPrecision(1));
  }

  static void statements(Connection connection) throws SQLException {
    Statement statement = connection.createStatement();
    statement.execute("CREATE TEMPORARY TABLE kinds (id INT AUTO_INCREMENT PRIMARY KEY, big BIGINT, exact DECIMAL(8, 3),"
        + " wide DOUBLE, flag BOOLEAN, note TEXT, bytes BLOB, day DATE, moment DATETIME(6), clock TIME)");
    connection.setAutoCommit(false);
    PreparedStatement insert = connection.prepareStatement(
        "INSERT INTO kinds VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", Statement.RETURN_GENERATED_KEYS);
    for (int row = 0; row < 3; row++) {
      insert.setLong(1, Long.MIN_VALUE + row);
      insert.setBigDecimal(2, new BigDecimal("-12.345"));
      insert.setDouble(3, 0.1);
      insert.setBoolean(4, true);
      insert.setString(5, row == 2 ? null : "o'x\\ \u00e9\ud83d\ude00");
      insert.setBinaryStream(6, new ByteArrayInputStream(new byte[] {0, -1, 39}));
      insert.setDate(7, java.sql.Date.valueOf("2024-02-29"));
      insert.setTimestamp(8, Timestamp.valueOf("2024-01-02 03:04:05.123456"));
      insert.setTime(9, Time.valueOf("23:59:58"));
      insert.addBatch();
    }
    print("batch", insert.executeBatch().length);
    printRows("keys", insert.getGeneratedKeys(), "insert_id");
    Savepoint savepoint = connection.setSavepoint();
    print("deleted", statement.executeUpdate("DELETE FROM kinds"));
    connection.rollback(savepoint);
    connection.commit();
    connection.setAutoCommit(true);

    PreparedStatement select = connection.prepareStatement("SELECT * FROM kinds WHERE id >= ? ORDER BY id LIMIT ?");
    select.setInt(1, 2);
    select.setInt(2, 5);
    for (ResultSet rows = select.executeQuery(); rows.next(); ) {
      print("rows", rows.getObject("big"), rows.getObject("exact"), rows.getObject("wide"), rows.getObject("flag"),
          rows.getObject("note"), Arrays.toString(rows.getBytes("bytes")), rows.getObject("day"),
          rows.getObject("moment"), rows.getObject("clock"));
    }

    PreparedStatement many = connection.prepareStatement("SELECT number FROM numbers(1000) WHERE number >= ?");
    many.setFetchSize(7);
    many.setInt(1, 900);
    long sum = 0;
    for (ResultSet rows = many.executeQuery(); rows.next(); ) sum += rows.getLong(1);
    print("fetched", sum);

    connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    print("session", connection.getTransactionIsolation() == Connection.TRANSACTION_READ_COMMITTED,
        connection.isValid(60), connection.getCatalog());
    statement.setMaxRows(1);
    printRows("limited", statement.executeQuery("SELECT id FROM orders ORDER BY id"), "id");
    statement.setQueryTimeout(1);
    try {
      statement.executeQuery("SELECT COUNT(*) FROM numbers(1000000000000) WHERE MD5(number) = ''");
    } catch (SQLException error) {
      print("timeout", error.getErrorCode());
    }
  }
}
