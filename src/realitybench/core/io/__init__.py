"""Reading and writing: text, tables, records and images."""
