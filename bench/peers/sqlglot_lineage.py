"""sqlglot tracing every output column of each file under a folder. Usage: python sqlglot_lineage.py FOLDER DIALECT"""

import logging
import pathlib
import sys

import sqlglot
from sqlglot.lineage import lineage
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import build_scope

logging.disable()
folder, dialect = sys.argv[1], {"ansi": None}.get(sys.argv[2], sys.argv[2])
files = list(pathlib.Path(folder).rglob("*.sql"))
read = 0
for path in files:
    try:
        for statement in sqlglot.parse(path.read_text(), read=dialect):
            query = statement if isinstance(statement, sqlglot.exp.Query) else statement and statement.expression
            if isinstance(query, sqlglot.exp.Query):
                # Qualified once, and not again for each column.
                query = qualify(query, dialect=dialect, validate_qualify_columns=False, identify=False)
                scope = build_scope(query)
                for column in query.named_selects:
                    if column != "*":
                        lineage(column, query, scope=scope, dialect=dialect, trim_selects=False, copy=False)
        read += 1
    except Exception:
        pass
print(f"parsed {read} of {len(files)} files")
