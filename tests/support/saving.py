"""Small input files."""

import openpyxl


def saved(folder, name, content):
    """Write text, bytes, or the rows of a workbook."""
    if isinstance(content, list):
        workbook = openpyxl.Workbook()
        for row in content:
            workbook.active.append(row)
        workbook.save(folder / name)
    else:
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name
