"""What one server takes on. docs/server.md lists these for users."""

from dataclasses import dataclass

from fuzzyweb.data.table import PAGE_LIMITS
from fuzzyweb.data.table import Limits as TableLimits

MB = 2**20


@dataclass(frozen=True)
class Limits:
    open_tabs: int = 64
    absent_tabs: int = 100
    """Tabs kept without a connection, for a reload or a sleeping laptop to come back to."""
    absent_seconds: float = 72 * 3600
    absent_table_seconds: float = 3600
    """After this long, an absent tab gives way if its table's memory is needed."""
    all_tables_bytes: int = 2000 * MB
    table: TableLimits = PAGE_LIMITS
