"""Files as people save them give the panel that was meant, or a message that settles the matter."""

import csv
import gzip
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hgep
from hgep import DataError

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def read(text, **options):
    return hgep.read_panel(io.BytesIO(text.encode()), "id", "t", "y", **options)


def rows(panel):
    frame = panel.to_frame().astype(object)
    return frame.where(frame.notna(), None).to_numpy().tolist()


LEVELS = [
    0,
    1,
    0.5,
    -2,
    1234.25,
    "None",
    "a, b",
    "c;d",
    'say "hi"',
    "é",
    "=1+1",
    "two\nlines",
    None,
]
visits = st.lists(
    st.tuples(
        st.sampled_from(["007", "08", "P 1", "1.10", "1.1"]),
        st.integers(-400, 4000).map(lambda quarters: quarters / 4),
        st.sampled_from(LEVELS),
    ),
    max_size=12,
).map(lambda more: [("007", 0.25, 1), *more])


@quick
@given(
    visits=visits,
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.sampled_from(["", "\ufeff", "Trial; id, t and y\n\n"]),
    header=st.sampled_from([("id", "t", "y"), (" ID", "T ", " Y ")]),
    order=st.permutations(range(3)),
)
def test_any_dialect_gives_the_same_panel(
    visits, separator, decimal, line_end, quoting, above, header, order
):
    def spelled(cell):
        return str(float(cell)).replace(".", decimal) if isinstance(cell, int | float) else cell

    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n", quoting=quoting)
    writer.writerows([spelled(row[i]) for i in order] for row in [header, *visits])
    panel = read((above + text.getvalue()).replace("\n", line_end), gaps=False)
    meant = hgep.Panel(pd.DataFrame(visits, columns=["id", "t", "y"]), "id", "t", "y", gaps=False)
    assert rows(panel) == rows(meant)
    assert panel.levels == meant.levels


@quick
@given(
    st.lists(
        st.dates(pd.Timestamp(1970, 1, 1).date(), pd.Timestamp(2060, 1, 1).date()),
        min_size=1,
        max_size=5,
    ),
    st.sampled_from(
        [
            "%Y-%m-%d",
            "%d/%m/%Y",
            "%m/%d/%y",
            "%d.%m.%Y %H:%M",
            "%d %B %Y",
            "%b %d, %Y",
            "%d%b%Y",
            "%d-%b-%y",
            "%Y%m%d",
        ]
    ),
)
def test_dates_are_right_or_refused(dates, spelling):
    text = "id;t;y\n" + "".join(f"1;{date.strftime(spelling)};a\n" for date in dates)
    try:
        panel = read(text)
    except DataError as error:
        assert "dayfirst" in str(error)
        assert all(date.day <= 12 for date in dates) or "%y" in spelling
        panel = read(text, dayfirst=spelling.startswith("%d"))
    assert panel.to_frame()["t"].dt.date.tolist() == sorted(dates)


@quick
@given(st.lists(st.text('01.,;"-e/ \tNAé\n', max_size=6), max_size=12))
def test_any_text_gives_a_panel_or_a_data_error(cells):
    lines = [",".join(cells[i : i + 3]) for i in range(0, len(cells), 3)]
    try:
        panel = read("\n".join(["id,t,y", "1,0,a", *lines]))
    except DataError as error:
        assert "cannot be read as" not in str(error) or '"' in "".join(cells)
    else:
        assert np.isfinite(panel.elapsed).all()


@pytest.mark.parametrize(
    ("text", "message", "options", "times"),
    [
        ("id;t;y\n1;0;a\n1;1.250;b\n", "decimal=", {"decimal": ","}, [0, 1250]),
        ('id,t,y\n1,0,a\n1,"1,250",b\n', "decimal=", {"decimal": ","}, [0, 1.25]),
        ("id,t,y\n1,01/02/2024,a\n1,02/02/2024,b\n", "dayfirst=", {"dayfirst": False}, [0, 31]),
        ("id,t,y\n1,0,Aa\n1,1,aa\n", "line.*relabel=", {"relabel": {"Aa": "aa"}}, [0, 1]),
        ("id,t,y\n1,0,Aa\n1,1,aa\n", "levels=", {"levels": ["Aa", "aa"]}, [0, 1]),
        (
            "id,t,y\n" + "".join(f"{i},{t},a\n" for i in "123" for t in "073"),
            "gaps=",
            {"gaps": True},
            [0, 7, 10] * 3,
        ),
        (
            "id,t,y\n" + "".join(f"{i},{t},a\n" for i in "123" for t in "273"),
            "gaps=",
            {"gaps": False},
            [0, 1, 5] * 3,
        ),
    ],
)
def test_the_option_in_the_message_settles_the_doubt(text, message, options, times):
    with pytest.raises(DataError, match=message):
        read(text)
    assert read(text, **options).elapsed.tolist() == times


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("id,t,y\n", "no rows"),
        ("Title\nid,time,y\n1,0,a\n", "no column 't'.*'time'"),
        ("id,t,y,y\n1,0,a,b\n", "2 columns named 'y'"),
        ("id,t,y\n1,0,a\n1,1,5,b\n", "line 3"),
        ("id t y\n1 0 a\n1 2\n", "line 3"),
        ("Title\n\nid,t,y\n1,0,a\n\n1,,b\n", "'t' is empty in line 6"),
        ("id,t,y\n1,0,a\n1,1,a\n1,soon,b\n", "'soon' in line 4"),
        ("id,t,y\n1,0,a\n1,inf,b\n", "infinite in line 3"),
        ("id,t,y\n1,0,a\nNA,1,b\n", "'id' is empty in line 3"),
        ("id;t;y\n1;0,5;a\n1;1.5;b\n", "mixes decimal marks"),
        ("id,t,y\n1,13/01/2024,a\n1,01/14/2024,b\n", "'01/14/2024' in line 3"),
        ("id,t,y\n1,0,1\n1,1,#DIV/0!\n", "spreadsheet error.*line 3"),
        ("id,t,y\n1,24-01-13,a\n1,24-02-05,b\n", "start with the year"),
        ('id,t,y,note\n1,0,a,"big\n1,1,b,\n1,2,c,small"\n', "mark on line 2"),
        ('id,t,y,note\n1,0,a,"two\nlines"\n1,,b,\n', "empty in line 4"),
        ("id,t,y\n1,0,5,a\n2,1,5,b\n", "lines 2 and 3"),
        ("id,y_0,y_6\n1,a,b\n", "layout="),
        ("id,t,y\n1.23457E+11,0,a\n", "rounded the ids"),
    ],
)
def test_bad_files_are_refused_by_line(text, message):
    with pytest.raises(DataError, match=message):
        read(text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_are_named_not_guessed(encoding):
    content = "id,t,y\n1,0,sévère\n".encode(encoding)
    with pytest.raises(DataError, match="encoding="):
        hgep.read_panel(io.BytesIO(content), "id", "t", "y")
    assert hgep.read_panel(io.BytesIO(content), "id", "t", "y", encoding=encoding).levels == [
        "sévère"
    ]


def test_what_counts_as_empty():
    text = "id,t,y\n1,0,NA\n1,1,EU\n1,2,-99\n"
    assert read(text).levels == [-99, "EU"]
    assert "'NA' counts as empty" in read(text).notes[0]
    assert read(text, missing=[-99]).levels == ["EU", "NA"]
    assert read("id,t,y\n1,0,1\n1,1,?\n", censored={"?": [1, 2]}).to_frame()["y"][1] == "?"


def test_rows_that_are_no_visits():
    panel = read("id,t,y\n1,0,a\n,,\nid,t,y\n1,1,b\n\nExported on Monday\n")
    assert rows(panel) == [[1, 0, "a"], [1, 1, "b"]]
    assert "line 7" in panel.notes[0]


def test_r_row_names():
    assert rows(read('"id" "t" "y"\n"1" 5 0 "a b"\n"2" 5 1 NA\n')) == [[5, 0, "a b"], [5, 1, None]]


def test_a_late_word_in_a_column_of_fractions():
    text = "id,t,y\n" + "".join(f"1,{t},0.5\n" for t in range(600)) + "1,600,dead\n"
    assert read(text, death="dead").levels == [0.5, "dead"]


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".dta", ".csv.gz"])
def test_formats(suffix, tmp_path):
    dates = pd.to_datetime(["2024-01-02", "2024-03-04", "2024-01-02"])
    frame = pd.DataFrame({"ID": ["007", "007", "08"], "t": dates, "y": ["None", "", "mild"]})
    path = tmp_path / f"visits{suffix}"
    {
        ".xlsx": lambda: frame.to_excel(path, index=False, startrow=2),
        ".parquet": lambda: frame.set_index("ID").to_parquet(path),
        ".dta": lambda: frame.to_stata(path, convert_dates={"t": "td"}),
        ".csv.gz": lambda: frame.to_csv(path),
    }[suffix]()
    panel = hgep.read_panel(path, "id", "t", "y")
    assert rows(panel) == [
        ["007", dates[0], "None"],
        ["007", dates[1], None],
        ["08", dates[0], "mild"],
    ]
    path.write_bytes(path.read_bytes()[:60])
    with pytest.raises(DataError, match="cannot be read"):
        hgep.read_panel(path, "id", "t", "y")


FILES = Path(__file__).parent / "files"  # visits.sas7bdat was written by R's haven::write_sas


@pytest.mark.parametrize("name", ["visits.xpt", "visits.sas7bdat"])
def test_sas(name):
    panel = hgep.read_panel(FILES / name, "id", "month", "edss")
    assert rows(panel) == [["007", 0, 0], ["007", 6.5, 2], ["008", 0, None]]


def test_text_in_a_sas_file():
    panel = hgep.read_panel(FILES / "visits.sas7bdat", "id", "month", "grade")
    assert [row[2] for row in rows(panel)] == ["sévère", "mild", None]


def test_a_format_that_is_not_read_is_named(tmp_path):
    (path := tmp_path / "visits.sav").write_bytes(b"$FL2\xff")
    with pytest.raises(DataError, match=r"does not read \.sav"):
        hgep.read_panel(path, "id", "t", "y")


def test_sheets(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="About")
        for name in ["Oslo", "Bergen"]:
            pd.DataFrame({"id": [1], "t": [0], "y": [name]}).to_excel(book, sheet_name=name)
    with pytest.raises(DataError, match="sheet="):
        hgep.read_panel(path, "id", "t", "y")
    assert hgep.read_panel(path, "id", "t", "y", sheet="Bergen").levels == ["Bergen"]


@pytest.mark.parametrize(
    ("layout", "text"),
    [
        ("wide", "id,0,6.5,arm\n1,a,b,x\n2,b,,z\n"),
        ("wide", "id;t 0;t 6,5;arm\n1;a;b;x\n2;b;;z\n"),
        ("wide", "id,y_m0,y_m6.5,arm_0,arm_6.5\n1,a,b,x,x\n2,b,,z,\n"),
        ("paired", "id,v1_t,v1_y,v2_t,v2_y,Arm\n1,0,a,6.5,b,x\n2,0,b,NA,NA,z\n"),
        ("blocks", "1,t,0,6.5\n,y,a,b\n,arm,x,x\n2,t,0\n,y,b\n,arm,z\n"),
    ],
)
def test_wide_layouts(layout, text):
    panel = read(text, layout=layout, covariates="arm")
    assert rows(panel) == [[1, 0, "a", "x"], [1, 6.5, "b", "x"], [2, 0, "b", "z"]]


@pytest.mark.parametrize("header", ["id,y_bl,y_6", "id,y,y_6", "id,y_6m,y_1y"])
def test_a_wide_table_loses_no_visit_to_its_name(header):
    with pytest.raises(DataError, match="not named like"):
        read(f"{header}\n1,a,b\n", layout="wide")


def test_too_many_rows_are_refused_before_parsing(tmp_path):
    with gzip.open(path := tmp_path / "huge.csv.gz", "wb", compresslevel=1) as file:
        file.write(b"id,t,y\n" + b"\n" * 21_000_000)
    with pytest.raises(DataError, match="20,000,000 rows"):
        hgep.read_panel(path, "id", "t", "y")
