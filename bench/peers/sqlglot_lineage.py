"""sqlglot tracing every output column of each file under a folder. Usage: python sqlglot_lineage.py FOLDER DIALECT"""

import logging
import pathlib
import sys

import sqlglot
from sqlglot.lineage import lineage

logging.disable()
folder, dialect = sys.argv[1], {"ansi": None}.get(sys.argv[2], sys.argv[2])
files = list(pathlib.Path(folder).rglob("*.sql"))
read = 0
for path in files:
    try:
        for statement in sqlglot.parse(path.read_text(), read=dialect):
            query = statement if isinstance(statement, sqlglot.exp.Query) else statement and statement.expression
            if isinstance(query, sqlglot.exp.Query):
                lineage(None, query, dialect=dialect)
        read += 1
    except Exception:
        pass
print(f"parsed {read} of {len(files)} files")
