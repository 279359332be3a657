"""The one reader for users' tables: JSON lines, JSON, CSV, Parquet and .xlsx, however saved."""

from realitybench.core.io.tables.row import Row
from realitybench.core.io.tables.table import Table

__all__ = ["Row", "Table"]
