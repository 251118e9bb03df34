/* npm's verbs, with their aliases and abbreviations. */
#include "manager/npm/grammar/parse.h"

/* Every verb, as an abbreviation must be told from all of them. The first spelling is the canonical one. */
static const struct verb {
    enum action action;
    const char *spellings;
} verbs[] = {
    { ACTION_INSTALL, "install add i in ins inst insta instal isnt isnta isntal isntall" },
    { ACTION_INSTALL, "ci clean-install ic install-clean isntall-clean" },
    { ACTION_INSTALL, "update u up upgrade udpate" },
    { ACTION_INSTALL, "dedupe ddp" },
    { ACTION_INSTALL, "prune" },
    { ACTION_INSTALL, "rebuild rb" },
    { ACTION_INSTALL, "link ln" },
    { ACTION_INSTALL, "audit" },
    { ACTION_INSTALL, "patch" },
    { ACTION_INSTALL, "install-test it" },
    { ACTION_INSTALL, "install-ci-test cit clean-install-test sit" },
    { ACTION_REMOVE, "uninstall unlink remove rm r un" },
    { ACTION_EXECUTE, "exec x" },
    { ACTION_EXECUTE, "init create innit" },
    { ACTION_OTHER,
      "other access adduser add-user approve-scripts author bugs c cache completion config deny-scripts deprecate "
      "diff dist-tag dist-tags docs doctor edit explain explore find find-dupes fund get help help-search hlep "
      "home info install-scripts issues la list ll login logout ls ogr org outdated owner pack ping pkg prefix "
      "profile publish query repo restart root rum run run-script s sbom se search set show shrinkwrap stage "
      "star stars start stop t team test token trust tst undeprecate unpublish unstar urn v verison version "
      "view whoami why" },
};

static const struct verb unknown_verb = { ACTION_OTHER, "other" };

/* npm reads installTest as install-test. */
static const char *
without_capitals(struct arena *a, const char *typed)
{
    struct buf dashed = { .arena = a };
    for (const char *p = typed; *p; p++) {
        if (strchr(TEXT_UPPER, *p))
            buf_putc(&dashed, '-');
        buf_putc(&dashed, *p);
    }
    return text_lower(a, buf_text(&dashed));
}

/* An abbreviation must fit one spelling alone, even among those of the same verb. */
static const struct verb *
verb_spelled(struct arena *a, const char *word)
{
    const struct verb *abbreviated = NULL;
    size_t fitting = 0;
    for (size_t i = 0; i < COUNT(verbs); i++) {
        strv spellings = text_split(a, verbs[i].spellings, " ");
        EACH (spelling, spellings) {
            if (text_eq(*spelling, word))
                return &verbs[i];
            if (text_starts(*spelling, word)) {
                abbreviated = &verbs[i];
                fitting++;
            }
        }
    }
    if (fitting == 1)
        return abbreviated;
    return &unknown_verb;
}

void
npm_read_verb(struct arena *a, const char *typed, struct step *step)
{
    const struct verb *verb = verb_spelled(a, without_capitals(a, typed));
    step->action = verb->action;
    step->verb = text_slice(a, verb->spellings, strcspn(verb->spellings, " "));
}
