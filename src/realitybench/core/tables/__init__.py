"""The one reader for users' tables: JSON lines, JSON, CSV, Parquet and .xlsx, however saved."""

from realitybench.core.tables.row import Row
from realitybench.core.tables.table import Table

__all__ = ["Row", "Table"]
