"""A kernel density estimate: each sample is a training point, moved a little.

This is an outside method for bench, in the standard library alone. See docs/own-method.md.
"""

import csv
import math
import os
import random
import statistics
from pathlib import Path

Point = list[float]


def read(path: Path) -> list[Point]:
    with path.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    width = len(header) - (header[-1] == "label")
    return [[float(field) for field in row[:width]] for row in rows]


def unit(v: Point) -> Point:
    length = math.hypot(*v)
    return [x / length for x in v]


def cross(a: Point, b: Point) -> Point:
    return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]


def onto(manifold: str, p: Point) -> Point:
    """Take ambient coordinates back to the manifold."""
    if manifold == "torus":
        return [angle % math.tau for angle in p]
    if manifold == "so3":
        first = unit(p[:3])
        third = unit(cross(first, p[3:6]))
        return first + cross(third, first) + third
    return unit(p)


def main() -> None:
    job, manifold = Path(os.environ["BENCH_JOB"]), os.environ["BENCH_MANIFOLD"]
    rng = random.Random(int(os.environ["BENCH_SEED"]))
    train, val = read(job / "train.csv"), read(job / "val.csv")

    # A sample should lie about as far from the training set as new data does.
    gap = statistics.median(min(math.dist(v, x) for x in train) for v in val[:50])
    bandwidth = gap / math.sqrt(len(train[0]))
    print(f"bandwidth {bandwidth:.3g} from {len(train)} training points")

    with (job / "samples.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        for _ in range(int(os.environ["BENCH_COUNT"])):
            writer.writerow(onto(manifold, [rng.gauss(x, bandwidth) for x in rng.choice(train)]))


if __name__ == "__main__":
    main()
