"""What a Dask cluster costs for each recording, against threads on the same cores."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import ORATURE, measured, options, report, trained

from orature.cluster import cluster_map
from orature.progress import QUIET

_DASK = (sys.executable, "-m", "dask")
_LOCAL = ("--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0")
_ADDRESS, _EMPTY_TASKS = "tcp://127.0.0.1:8786", 3000


def main() -> None:
    given = options(__doc__).parse_args()
    model, audio = trained(given.data, "mboshi", given.work)[0], given.data / "mboshi" / "test.tsv"
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"ORATURE_CACHE": scratch}
        commands = [("scheduler",), *[("worker", _ADDRESS, "--nthreads=1", "--no-nanny")] * 2]
        processes = [
            subprocess.Popen(
                [*_DASK, *command, *_LOCAL], env=environment, stderr=subprocess.DEVNULL
            )
            for command in commands
        ]
        try:
            for count in (100, _EMPTY_TASKS):
                began = time.perf_counter()
                list(cluster_map(_ADDRESS, abs, range(count), QUIET))
            report(milliseconds_per_task=round(1000 * (time.perf_counter() - began) / count, 1))
            outputs = [Path(scratch, name) for name in ("threads.tsv", "cluster.tsv")]
            command = (*ORATURE, "transcribe", model, audio, "-o")
            threads = measured(*command, outputs[0])
            cluster = measured(*command, outputs[1], "--cluster", _ADDRESS)
            same = outputs[0].read_bytes() == outputs[1].read_bytes()
            report(threads=vars(threads), cluster=vars(cluster), same=same)
        finally:
            for process in processes:
                process.kill()


if __name__ == "__main__":
    main()
