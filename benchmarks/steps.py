"""Race a large Apple Health export: `uv run python benchmarks/steps.py [MEGABYTES]`.

The peer is ElementTree's iterparse, which only adds the steps up. Each runs in a process of its
own, whose peak resident memory is reported. This needs Linux or macOS.
"""

import os
import subprocess
import sys
import tempfile
import zipfile
from datetime import datetime, timedelta
from pathlib import Path

RECORD = (
    ' <Record type="HKQuantityTypeIdentifier{}" sourceName="{}" sourceVersion="17.4" '
    'device="&lt;&lt;HKDevice: 0x{:x}&gt;, name:{}, manufacturer:Apple Inc.&gt;" unit="count" '
    'creationDate="{end} +0100" startDate="{start} +0100" endDate="{end} +0100" value="{value}"/>\n'
)
PEER = """
import sys, zipfile
from xml.etree.ElementTree import iterparse
total = 0
events = iterparse(zipfile.ZipFile(sys.argv[1]).open("export.xml"), ("start", "end"))
_, root = next(events)
for event, element in events:
    if event == "end" and element.get("type") == "HKQuantityTypeIdentifierStepCount":
        total += float(element.get("value"))
    root.clear()
"""


def write_export(path: Path, megabytes: float, others: int) -> int:
    """Phone and watch see the same steps, between `others` other records. Gives the count."""
    kinds = [("StepCount", "iPhone"), ("StepCount", "Watch"), *[("HeartRate", "Watch")] * others]
    time, size, count = datetime(2015, 1, 1), 0, 0
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("export.xml", "w", force_zip64=True) as file,
    ):
        file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<HealthData locale="en_GB">\n')
        while size < megabytes * 1e6:
            end = time + timedelta(minutes=5)
            fields = {"start": str(time), "end": str(end), "value": count % 97}
            rows = (RECORD.format(kind, source, size, source, **fields) for kind, source in kinds)
            size += file.write("".join(rows).encode())
            time, count = end, count + 2
        file.write(b"</HealthData>\n")
    return count


def measure(*arguments: object) -> tuple[float, float]:
    """Seconds of processor time, and peak megabytes."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, *map(str, arguments)], **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {arguments}")
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def main(megabytes: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        export, page = Path(folder) / "export.zip", Path(folder) / "race.html"
        for label, others in (("a tenth steps", 18), ("all steps", 0)):
            count = write_export(export, megabytes, others)
            seconds, peak = measure("-m", "purrform", "race", export, "-o", page)
            peer_seconds, peer_peak = measure("-c", PEER, export)
            print(
                f"{megabytes:g} MB, {label} ({count:,} records): {seconds:.1f} s and {peak:.0f} MB;"
                f" peer {peer_seconds:.1f} s and {peer_peak:.0f} MB;"
                f" {seconds / peer_seconds:.2f} of its time",
                flush=True,
            )


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 500)
