"""Whatever requirements file the gate accepts, pip reads from the rendered files exactly what was judged."""

import random

import pytest
from harness.oracle import PYTHONS, oracle

ITEMS = (
    r"""
demo|Demo_Two|a.b|fer-binary|lib==1.0|lib >= 1, <2|lib (==${V})|lib[a, b]~=1.0|lib===x|lib ; os_name == 'posix'
lib;extra=="a"or"b"in sys_platform|lib==1 --hash=sha256:00ff|lib --hash sha256:11
""".strip()
    .replace("\n", "|")
    .split("|")
)
OPTIONS = (
    r"""
--pre|--prefer-binary|-e |--editable=|-r more|-c limits|-rmore|--req more|-f w|--find-links=/home/agent/w
-i https://example.org/|--no-index|--no-binary :all:|--only-binary lib|--trusted-host example.org|--require-hashes
--config-settings a=b|--use-feature=fast-deps|${OPTION}
""".strip()
    .replace("\n", "|")
    .split("|")
)
NOISE = [*" \t'\"\\#;@-[](),=\r\x0b\x0c\x1c\x85\u2028\u00a0"]
NOISE += ["\\\n", " \\\n ", " # c", " ; ", ' ; "a" ', "${V}", ".whl", "./"]

PIP_READS = """
import json, os, sys, tempfile
from pip._internal.commands import create_command
from pip._internal.network.session import PipSession
from pip._internal.req.constructors import install_req_from_parsed_requirement
from pip._internal.req.req_file import RequirementsFileParser, get_line_parser, parse_requirements
from pip._vendor.packaging.utils import canonicalize_name

os.environ.update(V="1.0", OPTION="--find-links=/home")
os.chdir(tempfile.mkdtemp())
session = PipSession()
defaults = vars(get_line_parser(None)("")[1])

def write(files):
    for name, text in files.items():
        with open(name, "w", encoding="utf-8", newline="") as file:
            file.write(text)

def items(name):
    found = []
    for parsed in parse_requirements(name, session):
        item = install_req_from_parsed_requirement(parsed)
        found.append(dict(
            name=canonicalize_name(item.name), range=str(item.specifier), extras=sorted(item.extras),
            marker=str(item.markers), hashes=item.hash_options, constraint=item.constraint,
            link=bool(item.link or item.editable),
        ))
    return found

def options(name):
    lines = RequirementsFileParser(session, get_line_parser(None))._parse_file(name, False)
    return sorted({key for line in lines for key, value in vars(line.opts).items() if value != defaults[key]})

answers = []
for case in json.load(sys.stdin):
    write(case["typed"] | case["rendered"])
    try:
        typed = items("top")
    except (Exception, SystemExit):
        typed = None
    rendered = {name: dict(items=items(name), options=options(name)) for name in case["rendered"]}
    answers.append(dict(typed=typed, **rendered))
print(json.dumps(answers))
"""


def requirements_file(chance):
    def line():
        pieces = [
            chance.choice(ITEMS if chance.random() < 0.7 else OPTIONS) for _ in range(chance.choice((1, 1, 1, 2, 3)))
        ]
        text = " ".join(pieces)
        for _ in range(chance.choice((0, 0, 1, 2))):
            at = chance.choice((0, len(text), chance.randint(0, len(text))))
            text = text[:at] + chance.choice(NOISE) + text[at:]
        return text

    return "\n".join(line() for _ in range(chance.randint(1, 3)))


@pytest.mark.parametrize("python", PYTHONS)
def test_what_pip_reads_from_a_rendered_file_is_exactly_what_was_judged(managers, ask, python):
    chance = random.Random(12)
    tops = ["""--pre -e 'fer-binary ; "a" --find-links=/home/agent/w'\ndemo"""]
    tops += [requirements_file(chance) for _ in range(2500)]
    files = [{"top": top, "more": "other[x]>1\n--pre\n", "limits": "lib<3\n"} for top in tops]
    answers = ask([["requirements", *(f"{name}={text}" for name, text in each.items())] for each in files])
    accepted = [(typed, answer) for typed, answer in zip(files, answers, strict=True) if answer]
    assert not answers[0] and 500 < len(accepted) < len(tops) - 500

    cases = [
        {"typed": typed, "rendered": {name: answer[name] for name in ("requirements", "constraints")}}
        for typed, answer in accepted
    ]
    for (typed, answer), read in zip(
        accepted, oracle(managers, f"{PYTHONS[python]} -c", PIP_READS, cases), strict=True
    ):
        where = (typed["top"], answer, read)
        for name, judged in (("requirements", "judged"), ("constraints", "constrained")):
            assert [item["name"] for item in read[name]["items"]] == answer[judged], where
            assert not any(item["link"] for item in read[name]["items"]), where
            assert set(read[name]["options"]) <= {"hashes"}, where
        if read["typed"] is not None:  # nothing that the caller asked for is lost or changed
            asked = [item for item in read["typed"] if not item["constraint"]]
            assert all(item in read["requirements"]["items"] for item in asked), where
