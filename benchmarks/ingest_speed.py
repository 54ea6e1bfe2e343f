"""CPU time, scaling and memory of `ingest`, beside pymupdf4llm, in one run on an otherwise idle machine.

    python benchmarks/ingest_speed.py FOLDER_OF_PDFS [--peer-every 8]

The peer is too slow for a whole folder, so it reads every Nth page.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import psutil
import pymupdf
import pymupdf4llm


@dataclass
class Usage:
    wall: float
    cpu: float  # of the command and all its children
    worker_peaks: tuple[float, float]  # MB, over the first half of the run and over all of it


def ingest(home: Path, folder: Path, *flags: str, n_cores: int = 2, watch_memory: bool = False) -> Usage:
    command = [sys.executable, "-P", "-m", "attackbase.cli", "--home", str(home), "ingest", str(folder)]
    before, began, samples = os.times(), time.monotonic(), [0.0]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(
        [*command, "--no-starter", "--extractor", "rules", "--workers", str(n_cores), *flags], **quiet
    )
    process.cpu_affinity(process.cpu_affinity()[:n_cores])
    # Watching takes CPU time of its own, which a run on every core would lose.
    while watch_memory and process.poll() is None:
        with suppress(psutil.Error):
            samples.append(max(map(megabytes, process.children()), default=0))
        time.sleep(0.2)
    process.wait()
    # Without OCR a scan fails, which gives status 3.
    if process.returncode not in (0, 3):
        sys.exit(f"ingest ended with status {process.returncode}")
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Usage(time.monotonic() - began, cpu, (max(samples[: len(samples) // 2 + 1]), max(samples)))


def megabytes(worker: psutil.Process) -> float:
    """With the Tesseract that it runs."""
    return sum(process.memory_info().rss for process in (worker, *worker.children())) / 1e6


def peer_seconds_per_page(pdfs: list[Path], every: int) -> float:
    pages = [(pdf, number) for pdf in pdfs for number in range(pymupdf.open(pdf).page_count)][::every]
    pymupdf4llm.to_markdown(str(pdfs[0]), pages=[0], use_ocr=False)  # loads its model, which is not counted
    began = time.process_time()
    for pdf in pdfs:
        if numbers := [number for other, number in pages if other == pdf]:
            pymupdf4llm.to_markdown(str(pdf), pages=numbers, use_ocr=False)
    return (time.process_time() - began) / len(pages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer-every", type=int, default=8)
    arguments = parser.parse_args()
    pymupdf.TOOLS.mupdf_display_errors(False)
    pdfs = sorted(arguments.folder.glob("*.pdf"))
    n_pages = sum(pymupdf.open(pdf).page_count for pdf in pdfs)
    with tempfile.TemporaryDirectory() as scratch:
        one = ingest(Path(scratch, "one"), arguments.folder, "--no-ocr", n_cores=1, watch_memory=True)
        two = ingest(Path(scratch, "two"), arguments.folder, "--no-ocr")
        ocr = ingest(Path(scratch, "ocr"), arguments.folder, watch_memory=True)
        again = ingest(Path(scratch, "ocr"), arguments.folder)
    peer = peer_seconds_per_page(pdfs, arguments.peer_every)
    print(f"{len(pdfs)} papers, {n_pages} pages; pymupdf4llm takes {peer:.3f} CPU s a page")
    for name, usage in (("without OCR", two), ("with OCR", ocr)):
        print(f"ingest {name}: {usage.cpu / n_pages:.3f} CPU s a page, {usage.cpu / n_pages / peer:.3f} of the peer's")
    print(f"two cores against one: {one.wall / two.wall:.2f} times as fast")
    print(f"a second run: {again.wall / ocr.wall:.3f} of the first's time")
    print("one worker's peak MB, at half and at the end: {:.0f}, {:.0f}".format(*one.worker_peaks))
    print(f"a worker's peak MB with OCR: {ocr.worker_peaks[1]:.0f}")


if __name__ == "__main__":
    main()
