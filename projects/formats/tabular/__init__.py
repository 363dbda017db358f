"""Tables of values in CSV and XLSX, with a row for each document."""
