"""Jobs that read the folder `in` and write the folder `out`.

To add one, put NAME.yaml in flows/ (and NAME.benthos.yaml, if Benthos can do the job) and an entry in WORKLOADS.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from benchmarks.orders import orders

FLOWS = Path(__file__).parent / "flows"
ORDERS_PER_FILE = 100_000


@dataclass
class Lines:
    """The lines of each output folder, whatever their order and however they are spread over files."""

    counts: Counter[str] = field(default_factory=Counter)
    hashes: Counter[str] = field(default_factory=Counter, repr=False)

    def add(self, folder: str, line: bytes) -> None:
        self.counts[folder] += 1
        self.hashes[folder] += hash(line)

    @staticmethod
    def found_in(out: Path) -> "Lines":
        lines = Lines()
        for file in filter(Path.is_file, out.rglob("*")):
            folder = str(file.parent.relative_to(out))
            for line in file.read_bytes().splitlines():
                lines.add(folder, line)
        return lines


@dataclass(frozen=True)
class Workload:
    name: str
    unit: str
    count: int
    #: Writes that many units of input into a folder, and returns the right output.
    generate: Callable[[Path, int], Lines]

    def flow(self, suffix: str = "") -> Path:
        return FLOWS / f"{self.name}{suffix}.yaml"


def generate_route(folder: Path, count: int) -> Lines:
    expected, remaining = Lines(), orders(count)
    for start in range(0, count, ORDERS_PER_FILE):
        with open(folder / f"orders-{start:09}.jsonl", "wb") as file:
            for kind, line in islice(remaining, ORDERS_PER_FILE):
                file.write(line + b"\n")
                if kind != "refund":
                    expected.add(kind, line)
    return expected


WORKLOADS = {workload.name: workload for workload in [Workload("route", "FlowFiles", 1_000_000, generate_route)]}
