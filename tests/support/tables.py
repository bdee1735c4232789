"""A table on disk, written as the commands write theirs."""

from datasets_scripts.files.outputs import open_output
from datasets_scripts.files.table_writing import table_form, write_rows


def write_table(path, header, rows):
    form = table_form(path)
    with open_output(path, binary=True) as stream:
        write_rows(stream, form, header, rows)
