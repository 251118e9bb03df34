/* Every manager's grammar. A frontend whose manager has no row here is refused. */
#include "manager/apt/grammar/grammar.h"
#include "manager/bun/grammar/grammar.h"
#include "manager/cargo/grammar/grammar.h"
#include "manager/corepack/grammar/grammar.h"
#include "manager/npm/grammar/grammar.h"
#include "manager/pdm/grammar/grammar.h"
#include "manager/pip/grammar/grammar.h"
#include "manager/pipenv/grammar/grammar.h"
#include "manager/pipx/grammar/grammar.h"
#include "manager/pnpm/grammar/grammar.h"
#include "manager/poetry/grammar/grammar.h"
#include "manager/uv/grammar/grammar.h"
#include "manager/yarn/grammar/grammar.h"

const struct grammar *const grammar_table[] = { &apt_grammar,      &pip_grammar,  &npm_grammar,  &uv_grammar,
                                                &pipenv_grammar,   &pdm_grammar,  &pipx_grammar, &poetry_grammar,
                                                &cargo_grammar,    &pnpm_grammar, &bun_grammar,  &yarn_grammar,
                                                &corepack_grammar, NULL };
