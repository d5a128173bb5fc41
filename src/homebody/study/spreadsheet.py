"""CSV that a spreadsheet opens as it was meant."""

from pathlib import Path

import pandas as pd

from homebody.study.files import write_text

# Spreadsheets in many countries split at semicolons, so a cell can also begin in the middle of ours.
_FORMULA_START = r"(^|[;\t\r\n])(\s*[=+\-@])"
DECIMALS = 3


def csv_text(table: pd.DataFrame) -> str:
    """Text that would be run as a formula gets a leading apostrophe."""
    texts = table.select_dtypes(include=["object", "string"]).astype("string")
    safe = {name: texts[name].str.replace(_FORMULA_START, r"\1'\2", regex=True) for name in texts.columns}
    headings = pd.Index(table.columns, dtype="string").str.replace(_FORMULA_START, r"\1'\2", regex=True)
    return table.assign(**safe).round(DECIMALS).to_csv(index=False, header=list(headings))


def write_csv(path: Path, table: pd.DataFrame) -> None:
    text = csv_text(table)
    # Excel garbles accents without a byte order mark, but simple scripts trip over one: add it only for need.
    write_text(path, text, "utf-8" if text.isascii() else "utf-8-sig")
