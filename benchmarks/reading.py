"""CPU seconds to read a simulated panel of a million rows, beside pandas reading the same file."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import hgep
from hgep.coding import Coding

RESULT = Path(__file__).parent / "results" / "reading.csv"


def seconds(call):
    times = []
    for _ in range(3):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def cases(rows):
    plain = hgep.datasets.simulate_panel(np.ones((4, 4)), subjects=rows // 10, seed=0).to_frame()
    worded = plain.assign(
        subject=plain["subject"].map("P{:06d}".format),
        time=pd.Timestamp("2010-01-01") + pd.to_timedelta((plain["time"] * 365).round(), unit="D"),
        value=np.array(["None", "mild", "moderate", "severe"])[plain["value"]],
    )
    yield "CSV, numbers", plain, {}, {}
    yield "CSV, rows shuffled", plain.sample(frac=1, random_state=0), {}, {}
    yield "CSV, text and day-first dates", worded, {"date_format": "%d/%m/%Y"}, {}
    yield "CSV, semicolons and decimal commas", plain, {}, {"sep": ";", "decimal": ","}
    yield "Parquet", plain, None, None


def main():
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for rows in [1_000, 1_000_000]:
            for name, frame, writing, dialect in cases(rows):
                path = Path(folder) / ("panel.parquet" if dialect is None else "panel.csv")
                if dialect is None:
                    frame.to_parquet(path)
                    peer = partial(pd.read_parquet, path)
                else:
                    frame.to_csv(path, index=False, **writing, **dialect)
                    peer = partial(pd.read_csv, path, **dialect)
                read = partial(hgep.read_panel, path, "subject", "time", "value")
                panel = read()
                encode = partial(Coding.of(panel).encode, panel)
                results.append((name, rows, seconds(peer), seconds(read), seconds(encode)))
    columns = ["file", "rows", "pandas_alone", "read_panel", "encode"]
    table = pd.DataFrame(results, columns=columns).round(4)
    table.to_csv(RESULT, index=False)
    print(table.to_string(index=False))


if __name__ == "__main__":
    main()
