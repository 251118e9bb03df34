"""Commands get their verdicts, and the gate reads options, versions and JSON as the real programs do."""

import json
import random
import re
import shlex
import warnings
from pathlib import Path

import pytest
from harness.oracle import PYTHONS, oracle

HERE = Path(__file__).resolve().parent
NPMS = {"debian": "/usr/share/nodejs/npm", "newest": "/usr/local/lib/node_modules/npm"}


def node(guest, npm, script, given=None):
    prelude = f"""
        const load = require('module').createRequire('{NPMS[npm]}/index.js')
        const given = JSON.parse(require('fs').readFileSync(0))
        const answer = value => console.log(JSON.stringify(value))
    """
    return oracle(guest, "node -e", prelude + script, given)


def check_all(guest, commands):
    script = "".join(f"pkgwicket check --offline --json -- {shlex.join(shlex.split(c))}\n" for c in commands)
    return [json.loads(line) for line in guest.run("bash -s", stdin=script).out.splitlines()]


@pytest.mark.layer("installed")
def test_every_case_gets_its_verdict(guest):
    rows = [line.split("\t") for line in (HERE / "commands.tsv").read_text().splitlines() if "\t" in line]
    results = check_all(guest, [command for _, _, command in rows])
    wrong = [
        (command, result["verdict"], result["message"])
        for (verdict, reasons, command), result in zip(rows, results, strict=True)
        if result["verdict"] != verdict or (result["reason"] or "-") not in reasons.split("|")
    ]
    assert len(rows) > 90 and not wrong


def compare_options(ask, theirs, complete):
    """THEIRS maps a command that ends in an option to whether that takes a value.

    Unless the table must be COMPLETE, an option that it lacks is only a warning: root never gets such a one.
    """
    assert len(theirs) > 50
    answers = dict(zip(theirs, ask([["words", *command.split(), "word"] for command in theirs]), strict=True))
    lacking = [command for command, answer in answers.items() if not answer["known"]]
    assert not [c for c, answer in answers.items() if answer["known"] and theirs[c] == ("word" in answer["operands"])]
    assert not (complete and lacking)
    assert len(lacking) < len(theirs) / 4
    if lacking:
        warnings.warn(f"the option table lacks: {', '.join(lacking)}", stacklevel=1)


@pytest.mark.parametrize("pip", PYTHONS)
def test_pips_options_are_in_the_table(managers, ask, pip):
    script = """if True:
        import json
        from pip._internal.commands import create_command
        print(json.dumps({
            f"pip {verb} {spelling}": option.takes_value()
            for verb in ("install", "uninstall", "download", "wheel")
            for option in create_command(verb).parser.option_list_all
            for spelling in option._short_opts + option._long_opts
        }))"""
    compare_options(ask, oracle(managers, f"{PYTHONS[pip]} -c", script), complete=pip == "debian")


NPM_DEFINITIONS = """
    let config
    try { config = load('@npmcli/config/lib/definitions') } catch { config = load('./lib/utils/config') }
    const types = Object.fromEntries(Object.entries(config.definitions).map(([name, {type}]) => [name, type]))
    const operands = args => load('nopt')(types, config.shorthands, args, 0).argv.remain
"""


def npm_options(managers, npm):
    script = """
        const options = [...Object.keys(types), ...Object.keys(config.shorthands)].map(name => `--${name}`)
        answer(Object.fromEntries(options.map(option => [option, !operands([option, 'word']).length])))
    """
    return node(managers, npm, NPM_DEFINITIONS + script)


@pytest.mark.parametrize("npm", NPMS)
def test_npms_options_are_in_the_table(managers, ask, npm):
    theirs = {f"npm install {option}": value for option, value in npm_options(managers, npm).items()}
    compare_options(ask, theirs, complete=npm == "debian")


def test_npms_words_are_divided_as_npm_divides_them(managers, ask):
    rng = random.Random(1)
    listed = list(npm_options(managers, "newest"))
    options = [
        o for o, answer in zip(listed, ask([["words", "npm", o] for o in listed]), strict=True) if answer["known"]
    ]
    plain = ["install", "a", "b@1", "true", "false", "null", "always", "-", "--", "-g", "-gD", "--made-up", "--reg"]

    def word():
        option = rng.choice(options)
        forms = [option, option, option[1:], f"{option}={rng.choice(plain)}"]
        return rng.choice(forms if rng.random() < 0.5 else plain)

    commands = [[word() for _ in range(rng.randint(1, 5))] for _ in range(1500)]
    theirs = node(managers, "newest", NPM_DEFINITIONS + "answer(given.map(operands))", commands)
    ours = ask([["words", "npm", *command] for command in commands])
    assert not [(c, t, o) for c, t, o in zip(commands, theirs, ours, strict=True) if o["operands"] != t]


def test_npms_verbs_are_told_as_npm_tells_them(managers, ask):
    script = """
        const {commands, aliases, deref} = load('./lib/utils/cmd-list.js')
        answer(Object.fromEntries([...commands, ...Object.keys(aliases), 'installTest', 'unin', 'upd', 'dedu']
            .map(word => [word, deref(word)])))
    """
    theirs = node(managers, "newest", script)
    ours = {
        word: answer["verb"] for word, answer in zip(theirs, ask([["words", "npm", w] for w in theirs]), strict=True)
    }
    gated = set(ours.values()) - {"other"}
    assert {"install", "ci", "update", "uninstall", "exec"} <= gated
    assert ours == {word: verb if verb in gated else "other" for word, verb in theirs.items()}


def test_apts_options_are_in_the_table(managers, ask):
    """apt lists its options nowhere but in its manual, so each that the manual names is put to apt itself."""
    manual = managers.ok("zcat /usr/share/man/man8/apt-get.8.gz").out.replace("\\-", "-")
    options = " ".join(sorted(set(re.findall(r"\\fB(--?[A-Za-z][-a-z]*)", manual))))
    script = f"""
        for option in {options}; do for verb in install update build-dep; do
            said=$(apt-get $verb --version $option 2>&1 >/dev/null)
            case $said in
            *"requires an argument"*) echo "apt-get $verb $option=1"; break ;;
            "") echo "apt-get $verb $option="; break ;;
            esac
        done; done
    """
    lines = [line.split("=") for line in managers.ok(script).out.splitlines()]
    compare_options(ask, {command: bool(value) for command, value in lines}, complete=True)


def test_uvs_options_with_a_value_are_in_the_table(managers, ask):
    """The table leaves out flags: uv never runs as root, so only what takes a value changes how a command reads."""
    theirs = {}
    verbs = "pip install,pip sync,pip compile,tool install,tool upgrade,tool run,run,add,remove,sync,lock,export,tree"
    for verb in [*verbs.split(","), "build", "venv", "version", "check", "audit", "workspace metadata"]:
        listed = re.findall(r"^ +(?:(-\w), )?(--[-\w]+)(?:\.\.\.)?( <)?", managers.ok(f"uv {verb} -h").out, re.M)
        for short, long, value in listed:
            theirs |= {f"uv {verb} {spelling}": bool(value) for spelling in (short, long) if spelling}
    known = ask([["words", *command.split(), "word"] for command in theirs])
    compare_options(ask, {c: theirs[c] for c, a in zip(theirs, known, strict=True) if theirs[c] or a["known"]}, False)


def python_version(rng):
    def maybe(*forms):
        return rng.choice(forms) + rng.choice(["", "0", "1", "2", ".1"]) if rng.random() < 0.25 else ""

    release = ".".join(rng.choice("0112") for _ in range(rng.randint(1, 3)))
    start = rng.choice([""] * 20 + ["v", "1!", "0"])
    local = rng.choice([""] * 12 + ["+cpu", "+1", "+10", "+CPU.2", "+cpu-a", "+"])
    return (
        start
        + release
        + maybe("a", "b", "rc", "-alpha", "C", ".pre")
        + maybe(".post", "-", "r")
        + maybe(".dev")
        + local
    )


def python_range(rng):
    def clause():
        operator = rng.choice(["==", "!=", "<", "<=", ">", ">=", "~=", "== ", "==="])
        return operator + python_version(rng) + (".*" if rng.random() < 0.15 and operator != "===" else "")

    return ",".join(clause() for _ in range(rng.choice([1, 1, 1, 2])))


def node_version(rng):
    pre = rng.choice(
        [""] * 8 + ["-0", "-1", "-alpha", "-alpha.1", "-alpha.10", "-alpha.2", "-beta", "-a-b", "rc1", "-."]
    )
    numbers = ".".join(rng.choice("0012") for _ in range(3))
    return rng.choice([""] * 15 + ["v", "="]) + numbers + pre + rng.choice([""] * 9 + ["+build.1"])


def node_range(rng):
    def partial():
        numbers = [rng.choice("0012") for _ in range(rng.randint(0, 2))]
        short = ".".join(numbers + [rng.choice("xX*")] * rng.randint(not numbers, 1))
        return rng.choice([short, node_version(rng).lstrip("=").replace("-.", "")])

    def comparators():
        operators = ["", "=", "<", "<=", ">", ">=", ">= ", "~", "~>", "^", "^"]
        some = " ".join(rng.choice(operators) + partial() for _ in range(rng.choice([1, 1, 2])))
        return some if rng.random() < 0.85 else f"{partial()} - {partial()}"

    return " || ".join(comparators() for _ in range(rng.choice([1, 1, 2])))


def compare_versions(ask, ecosystem, version, range_, their_answers):
    rng = random.Random(1)
    cases = [[version(rng), version(rng), range_(rng)] for _ in range(10000)]
    theirs, ours = their_answers(cases), ask([["versions", ecosystem, *case] for case in cases])
    assert sum(answer.get("fits", False) for answer in theirs) > 1000
    assert not [(case, t, o) for case, t, o in zip(cases, theirs, ours, strict=True) if t != {k: o[k] for k in t}][:10]


def test_python_versions_agree_with_packaging(managers, ask):
    script = """if True:
        import json, sys
        from packaging.specifiers import SpecifierSet
        from packaging.version import Version
        def read(kind, text):
            try:
                return kind(text)
            except ValueError:
                return None
        def answer(text, other, specifiers):
            x, y, wanted = read(Version, text), read(Version, other), read(SpecifierSet, specifiers)
            found = {"valid": x is not None, "range": wanted is not None}
            if x and y:
                found |= {"order": (x > y) - (x < y), "prerelease": x.is_prerelease}
            if x and wanted is not None:
                found["fits"] = wanted.contains(text, prereleases=True)
            return found
        print(json.dumps([answer(*case) for case in json.load(sys.stdin)]))"""
    program = f"{PYTHONS['newest']} -c"
    compare_versions(ask, "pip", python_version, python_range, lambda cases: oracle(managers, program, script, cases))


def test_npm_versions_agree_with_semver(managers, ask):
    script = """
        const semver = load('semver'), loose = {loose: true}
        answer(given.map(([x, y, range]) => ({
            valid: !!semver.valid(x, loose),
            prerelease: !!semver.prerelease(x, loose),
            range: semver.validRange(range, loose) !== null,
            fits: semver.satisfies(x, range, loose),
            order: semver.valid(x, loose) && semver.valid(y, loose) ? semver.compare(x, y, loose) : undefined,
        })))
    """
    compare_versions(ask, "npm", node_version, node_range, lambda cases: node(managers, "newest", script, cases))


def json_text(rng):
    def value(depth):
        kind = rng.randrange(6 if depth < 4 else 4)
        if kind == 4:
            return [value(depth + 1) for _ in range(rng.randrange(4))]
        if kind == 5:
            return {rng.choice(["a", "", "é\n"]): value(depth + 1) for _ in range(rng.randrange(4))}
        text = "".join(rng.choices('a"\\/\n\x1f\x7fé\u2028😀', k=rng.randrange(5)))
        return [text, rng.randint(-99, 99), rng.random() * 10 ** rng.randint(-9, 20), rng.choice([None, True, False])][
            kind
        ]

    text = json.dumps(value(0), ensure_ascii=rng.random() < 0.5, indent=rng.choice([None, 1]))
    for _ in range(rng.randrange(3)):
        at = rng.randint(0, len(text))
        text = (
            text[:at]
            + rng.choice([*'{}[]",:\\u0-+.eE \t\f', "", "\\ud83d", "\\ude00", "\\u0000"])
            + text[at + rng.randrange(2) :]
        )
    return text


def as_we_read(value):
    """A C string cannot hold a NUL, nor UTF-8 half a surrogate pair."""
    if isinstance(value, dict):
        return {as_we_read(key): as_we_read(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_we_read(item) for item in value]
    return re.sub("[\0\ud800-\udfff]", "\ufffd", value) if isinstance(value, str) else value


def test_json_is_read_as_python_reads_it(ask):
    def read(text):
        try:
            return {"value": as_we_read(json.loads(text))}
        except ValueError:
            return {}

    rng = random.Random(1)
    texts = [json_text(rng) for _ in range(10000)]
    theirs, ours = [read(text) for text in texts], ask([["json", text] for text in texts])
    assert 3000 < theirs.count({}) < 7000
    assert not [(text, t, o) for text, t, o in zip(texts, theirs, ours, strict=True) if t != o][:10]


@pytest.mark.parametrize("install", ["apt-get install", "pip install", "npm install -g"])
def test_a_name_that_ends_in_a_newline_is_none(guest, install):
    guest.run(f"sudo {install} $'lib\\n'").expect(1, "bad-name")
