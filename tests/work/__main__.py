import argparse
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from queue import SimpleQueue
from textwrap import indent

import work
from work import sides, steps

SHOWN_LINES = 6


@dataclass
class Report:
    step: steps.Step
    fault: str = ""  # why the step says nothing about the gate
    differences: dict = field(default_factory=dict)  # in words, for each side that has one


def last_lines(text):
    return indent("\n".join(line[:400] for line in text.strip().splitlines()[-SHOWN_LINES:]), "    ")


def describe(outcome):
    if outcome.run.status:
        return f"exit {outcome.run.status}\n{last_lines(outcome.run.err or outcome.run.out)}"
    return f"its check exits {outcome.check.status} with\n{last_lines(outcome.check.out + outcome.check.err)}"


def succeeds(check, step):
    return check.status == 0 and step.prints in check.out


def compare(step, bare, gated):
    try:
        if step.lockfile:
            step.files[step.lockfile] = bare.write_lockfile(step)
    except AssertionError as failure:
        return Report(step, f"its lockfile cannot be written\n{last_lines(str(failure))}")
    if succeeds(bare.check_alone(step), step):
        return Report(step, "its check passes without the step")
    wanted = bare.carry_out(step)
    if wanted.run.status or not succeeds(wanted.check, step):
        return Report(step, f"without the gate, {describe(wanted)}")

    outcomes = {side.name: side.carry_out(step) for side in gated}
    return Report(step, differences={name: describe(got) for name, got in outcomes.items() if not got.same_as(wanted)})


def compare_all(chosen, jobs):
    bare, pairs = sides.sides(jobs)
    idle = SimpleQueue()
    for pair in pairs:
        idle.put(pair)

    def with_idle_pair(step):
        pair = idle.get()
        try:
            return compare(step, bare, pair)
        finally:
            idle.put(pair)

    with ThreadPoolExecutor(len(pairs)) as pool:
        yield from pool.map(with_idle_pair, chosen)


def show(report):
    if report.fault:
        print(f"{report.step.title}: NOT COUNTED: {report.fault}")
    for side, difference in report.differences.items():
        print(f"{report.step.title}: DIFFERS as {side}: {difference}")
    if not report.fault and not report.differences:
        print(f"{report.step.title}: same")
    sys.stdout.flush()


def summarise(reports, side):
    different = [report.step.title for report in reports if side in report.differences]
    same = len(reports) - len(different)
    print(f"{side}: {same} of {len(reports)} gave the same result ({same / len(reports):.1%})")
    for title in different:
        print(f"    {title}")


def main():
    parser = argparse.ArgumentParser(prog="./dev work", description=work.__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the steps whose KIND/NAME has this regex")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() + 1, help="steps at once")
    parser.add_argument("--list", action="store_true", help="name the steps, and run nothing")
    args = parser.parse_args()
    chosen = [step for step in steps.load() if re.search(args.pattern, step.title)]
    if not chosen or args.jobs < 1:
        parser.error("--jobs must be at least 1" if chosen else "no step has that in its name; see --list")
    if args.list:
        print("\n".join(step.title for step in chosen))
        return 0

    counted = []
    for report in compare_all(chosen, min(args.jobs, len(chosen))):
        show(report)
        counted += [] if report.fault else [report]

    print()
    for side in sides.GATED if counted else []:
        summarise(counted, side)
    if len(counted) < len(chosen):
        print(f"{len(chosen) - len(counted)} steps were not counted.")
    return int(len(counted) < len(chosen))


sys.exit(main())
