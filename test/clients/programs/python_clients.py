"""Uses PyMySQL, SQLAlchemy and pandas on the shop database, and prints what each saw as JSON."""
import datetime
import decimal
import json
import sys
import warnings

import pandas
import pymysql
import sqlalchemy as sa
from sqlalchemy import orm

# SQLAlchemy only warns of a line of SHOW CREATE TABLE that it cannot read.
warnings.simplefilter("error", sa.exc.SAWarning)
host, port, scenario = sys.argv[1:]
engine = sa.create_engine(f"mysql+pymysql://root@{host}:{port}/shop?charset=utf8mb4")


def driver():
    connection = pymysql.connect(host=host, port=int(port), user="root", database="shop")
    cursor = connection.cursor()
    cursor.execute("CREATE TABLE kinds (i BIGINT, d DECIMAL(6,3), f DOUBLE, s TEXT, b BLOB, day DATE, t DATETIME(6), span TIME)")
    row = (-(2**63), decimal.Decimal("1.250"), 0.1, "o'x\\ \0 😀", bytes(range(256)), datetime.date(2024, 2, 29),
           datetime.datetime(2024, 1, 2, 3, 4, 5, 6), datetime.timedelta(hours=100))
    insert = "INSERT INTO kinds VALUES (%s, %s, %s, %s, %s, %s, %s, %s)"
    inserted = cursor.executemany(insert, [row, (None,) * 8])
    connection.commit()
    cursor.execute(insert, row)
    connection.rollback()
    cursor.execute("SELECT * FROM kinds ORDER BY i DESC")
    rows = cursor.fetchall()
    try:
        cursor.execute("INSERT INTO customers (name) VALUES ('Ann')")
    except pymysql.IntegrityError as error:
        duplicate = error.args[0]
    connection.ping(reconnect=False)
    with connection.cursor(pymysql.cursors.SSCursor) as stream:
        stream.execute("SELECT number FROM numbers(20000)")
        streamed = sum(number for number, in stream)
    return {"inserted": inserted, "same": rows == (row, (None,) * 8), "types": [type(value).__name__ for value in rows[0]],
            "duplicate": duplicate, "streamed": streamed}


def reflection():
    inspector = sa.inspect(engine)
    orders = sa.Table("orders", sa.MetaData(), autoload_with=engine)
    customers = orders.metadata.tables["customers"]
    return {
        "schemas": inspector.get_schema_names(),
        "tables": inspector.get_table_names(),
        "views": inspector.get_view_names(),
        "columns": [[column["name"], column["type"].compile(engine.dialect), column["nullable"], column["default"]]
                    for column in inspector.get_columns("orders")],
        "viewColumns": [column["name"] for column in inspector.get_columns("totals")],
        "primaryKey": inspector.get_pk_constraint("orders")["constrained_columns"],
        "foreignKeys": inspector.get_foreign_keys("orders"),
        "indexes": inspector.get_indexes("orders"),
        "unique": inspector.get_unique_constraints("customers"),
        "checks": [check["name"] for check in inspector.get_check_constraints("orders")],
        "comments": [customers.comment, customers.c.name.comment],
        "autoIncrement": customers.c.id.autoincrement,
        "hasMissing": inspector.has_table("missing"),
        "joined": [list(row) for row in engine.execute(
            sa.select(customers.c.name, orders.c.amount).select_from(orders.join(customers)).where(orders.c.id == 1))],
    }


def mapping():
    Base = orm.declarative_base()

    class Author(Base):
        __tablename__ = "authors"
        id = sa.Column(sa.Integer, primary_key=True)
        name = sa.Column(sa.String(30), unique=True)
        active = sa.Column(sa.Boolean, server_default=sa.true())
        joined = sa.Column(sa.DateTime, server_default=sa.func.now())
        books = orm.relationship("Book", cascade="all, delete-orphan")

    class Book(Base):
        __tablename__ = "books"
        id = sa.Column(sa.Integer, primary_key=True)
        author_id = sa.Column(sa.ForeignKey("authors.id"), index=True)
        details = sa.Column(sa.JSON)

    Base.metadata.create_all(engine)
    with orm.Session(engine) as session:
        session.add(Author(name="Ada", books=[Book(details={"pages": 10}), Book(details={"pages": 300})]))
        session.add(Author(name="Bo", books=[Book(details={"pages": 500})]))
        session.commit()
        savepoint = session.begin_nested()
        session.add(Author(name="Undone"))
        session.flush()
        savepoint.rollback()
        session.query(Author).filter_by(name="Ada").with_for_update().one().name = "Ada L"
        session.delete(session.query(Author).filter(Author.name.ilike("BO")).one())
        session.commit()
        authors = [[author.id, author.name, author.active, [book.details for book in author.books]] for author in
                   session.query(Author).options(orm.joinedload(Author.books)).order_by(Author.id).limit(5)]
        long_books = session.query(Book).filter(Book.details["pages"].as_integer() > 100).count()
    for author in authors:
        author[3].sort(key=lambda details: details["pages"])
    Base.metadata.drop_all(engine)
    return {"authors": authors, "longBooks": long_books, "remains": sa.inspect(engine).has_table("books")}


def gaps():
    frame = pandas.DataFrame({
        "kind": pandas.Categorical(["a", None]), "count": pandas.array([1, None], dtype="Int64"),
        "flag": pandas.array([True, None]), "day": [datetime.date(2024, 2, 29), None],
        "instant": pandas.to_datetime(["2024-01-01 01:00", None], utc=True),
    })
    frame.to_sql("gaps", engine, dtype={"kind": sa.String(5, collation="utf8mb4_0900_ai_ci")})
    columns = sa.inspect(engine).get_columns("gaps")[1:]
    return {
        "columns": [[column["type"].compile(engine.dialect), column["nullable"]] for column in columns],
        "csv": pandas.read_sql_table("gaps", engine).sort_values("index").to_csv(index=False, header=False).splitlines(),
    }


def frames():
    frame = pandas.DataFrame({
        "i": [1, -(2**63)], "f": [1.5, None], "s": ["é'😀", None], "b": [True, False],
        "t": pandas.to_datetime(["2024-01-01 01:02:03", None]),
    })
    frame.to_sql("frame", engine)
    frame.to_sql("frame", engine, if_exists="replace", index=False)
    table = pandas.read_sql_table("frame", engine).sort_values("i", ascending=False, ignore_index=True)
    pandas.testing.assert_frame_equal(table.astype({"b": bool}), frame)
    frame.to_sql("frame", engine, if_exists="append", index=False, method="multi")
    grouped = pandas.read_sql("SELECT s, SUM(f) AS f, COUNT(*) AS n FROM frame WHERE i > %(least)s GROUP BY s", engine,
                              params={"least": 0})
    return {
        "types": [str(dtype) for dtype in table.dtypes.drop("b")],
        "grouped": grouped.to_dict("records"),
        "chunks": [len(chunk) for chunk in pandas.read_sql("SELECT * FROM frame", engine, chunksize=3)],
    }


print(json.dumps(globals()[scenario](), default=str))
