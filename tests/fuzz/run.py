"""Runs the fuzz targets one after another. What they learn stays beside the program, for the next run."""

import argparse
import io
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).resolve().parent
QUICK_RUNS = 1000


def tarball(mode, style):
    members = {
        "package/package.json": b'{"name":"a","dependencies":{"b":"file:/b"}}',
        "package/npm-shrinkwrap.json": b'{"packages":{"node_modules/c":{"resolved":"file:/c"}}}',
        f"package/node_modules/@d/{'e' * 100}/package.json": b'{"name":"f","version":"1.0.0"}',
    }
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode, format=style) as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return data.getvalue()


def seeds():
    found = defaultdict(list)
    for target, text in re.findall(r"^== (\S+)\n(.*?)(?=^== |\Z)", (HERE / "seeds.txt").read_text(), re.M | re.S):
        found[target].append(text.encode())
    rows = (HERE.parent / "guest/commands.tsv").read_text().splitlines()
    found["command"] += [row.split("\t")[2].encode() for row in rows if "\t" in row]
    found["http"] += [b"GET /a HTTP/1.1\r\nHost: b\r\nContent-Length: 0\r\n\r\nHEAD / HTTP/1.0\r\n\r\n"]
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as wheel:
        wheel.writestr(zipfile.ZipInfo("a-1.dist-info/METADATA"), found["wheel"][0], zipfile.ZIP_DEFLATED)
    found["wheel"].append(archive.getvalue())
    found["tarball"] += [tarball("w", tarfile.PAX_FORMAT), tarball("w:gz", tarfile.GNU_FORMAT)]
    return found


def fuzz(program, target, corpus, limits):
    argv = [program, f"--target={target}", "-max_len=4096", f"-artifact_prefix={program}-{target}-", *limits, corpus]
    # libconfig leaks a string when it meets a syntax error, so there leaks are looked for only at the end.
    argv += ["-detect_leaks=0"] if target == "policy" else []
    env = os.environ | {"LSAN_OPTIONS": f"suppressions={HERE}/leaks.txt:print_suppressions=0"}
    started, before = time.monotonic(), os.times()
    result = subprocess.run(argv, stderr=subprocess.PIPE, errors="replace", env=env)
    used = sum(os.times()[2:4]) - sum(before[2:4])
    if result.returncode:
        print(f"{target}: FAILED\n{result.stderr[-6000:]}", flush=True)
    else:
        runs, edges = re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", result.stderr).groups()
        print(
            f"{target}: {runs} runs, {edges} edges, {time.monotonic() - started:.0f} s ({used:.0f} s of CPU)",
            flush=True,
        )
    return result.returncode == 0


def main():
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("program", help=argparse.SUPPRESS)
    parser.add_argument("seconds", nargs="?", type=int, default=600, help="for each; 0: a short run with a fixed seed")
    parser.add_argument("targets", nargs="*", help="all, if none is named")
    args = parser.parse_args()
    limits = [f"-max_total_time={args.seconds}"] if args.seconds else ["-seed=1", f"-runs={QUICK_RUNS}"]
    passed = True
    with tempfile.TemporaryDirectory() as fresh:
        for target in args.targets or subprocess.check_output([args.program], text=True).split():
            corpus = Path(f"{args.program}-corpus" if args.seconds else fresh) / target
            corpus.mkdir(parents=True, exist_ok=True)
            for number, seed in enumerate(seeds()[target]):
                (corpus / f"seed-{number}").write_bytes(seed)
            passed &= fuzz(args.program, target, corpus, limits)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
