"""The check of the source's layout finds what it is meant to find. It needs no guest."""

from pathlib import Path

import layout
import pytest


@pytest.mark.parametrize(
    ("path", "code", "fault"),
    [
        ("lib/os/new.c", 'if (text_eq(name, "pip"))', "names pip"),
        ("runner/job/new.h", "const char *npm_registry;", "names npm"),
        ("service/new.c", "case ECO_APT:", "names apt"),
        ("cli/new_table.c", '{ "npm" }', "names npm"),
        ("lib/base/new.c", '#include "runner/flow.h"', "may not use runner/flow.h"),
        ("plugin/new.c", '#include "service/protocol.h"', "may not use service/protocol.h"),
        ("runner/job/new.c", '#include "runner/flow.h"', "may not use runner/flow.h"),
        ("registry/npm/new.c", '#include "service/protocol.h"', "may not use service/protocol.h"),
        ("manager/npm/grammar/new.c", '#include "runner/job/job.h"', "may not use runner/job/job.h"),
        ("manager/npm/driver/new.c", '#include "registry/pypi/names.h"', "may not use registry/pypi/names.h"),
        ("manager/pip/driver/new.c", '#include "../../npm/driver/driver.h"', "may not use ../../npm/driver/driver.h"),
    ],
)
def test_code_in_the_wrong_place_is_a_fault(path, code, fault):
    (found,) = layout.faults_in(Path(path), f"\n{code}\n")
    assert found.startswith(f"{path}:2: ") and fault in found


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("lib/os/new.c", "/* such as pip */ int pipe_end;"),
        ("runner/table.c", '#include "manager/pip/driver/driver.h"'),
        ("manager/uv/driver/new.c", '#include "manager/pip/grammar/grammar.h"'),
    ],
)
def test_comments_tables_and_a_managers_own_parts_may_name_it(path, code):
    assert not list(layout.faults_in(Path(path), code))
