/* One run of one manager: what a grammar makes of its words. */
#ifndef PKGWICKET_LIB_COMMAND_STEP_H
#define PKGWICKET_LIB_COMMAND_STEP_H

#include "lib/command/options.h"
#include "lib/policy/policy.h"

enum tool { TOOL_NONE, TOOL_APT, TOOL_DPKG, TOOL_PIP, TOOL_NPM, TOOL_NPX, TOOL_UV, TOOL_UVX };

enum action {
    ACTION_OTHER,   /* fetches no package: left as it is */
    ACTION_INSTALL, /* fetches packages, and perhaps installs them */
    ACTION_EXECUTE, /* fetches packages if it must, and then runs a program of the caller's choice */
    ACTION_REMOVE,
    ACTION_MAINTAIN, /* needs root, and changes no package: apt's update and clean */
};

struct index_use {
    const char *url;
    enum option_class class; /* OPTION_INDEX, OPTION_MORE_INDEX or OPTION_LINKS */
    const char *scope;       /* npm: the scope that it is for */
    const char *where;       /* the file or variable that named it; NULL for the command line */
};

struct step {
    /* What the command said. */
    enum tool tool;
    strv program; /* as typed: "pip3", or "python3", "-m", "pip" */
    strv args;
    strv env;
    time_t timeout; /* asked for with timeout(1); 0 for none */
    bool may_elevate;
    struct step *as_typed; /* this half, before a grammar changed any of it */

    /* What the grammar found. */
    enum ecosystem ecosystem;
    enum action action;
    const char *verb; /* canonical */
    struct words words;
    bool elevated;
    bool no_index;
    packagev packages;
    packagev bundled;     /* what a lockfile says that other npm packages carry inside them */
    packagev constrained; /* the registry's packages in constraint files, which install nothing */
    VEC(struct index_use) indexes;
    strv files, constraints;
    strv builds;      /* names that an elevated pip was told to build from source, or ":all:" */
    strv wheels_only; /* those that it was told not to build, or ":all:" */
    givenv kept;      /* the caller's options that go into the order */
};

/* Each fills in the second half of STEP. They refuse, allow or pass; holds are found later. */
struct verdict apt_parse(struct arena *a, struct step *step);
struct verdict dpkg_parse(struct arena *a, struct step *step);
struct verdict pip_parse(struct arena *a, struct step *step);
struct verdict npm_parse(struct arena *a, struct step *step);
struct verdict uv_parse(struct arena *a, struct step *step);

/* Each reads one specifier as its manager does. */
struct verdict apt_spec(struct arena *a, const char *text, struct package *package);
struct verdict pip_spec(struct arena *a, const char *text, struct package *package);
struct verdict npm_spec(struct arena *a, const char *text, struct package *package);
/* pip takes a name with such an ending for a file, even where no such file exists. */
bool pip_is_archive(struct arena *a, const char *path);
/* An entry of a manifest's "dependencies". */
struct verdict npm_dependency(struct arena *a, const char *name, const char *range, struct package *package);

extern const struct option_row apt_options[], pip_options[], npm_options[], uv_options[];

/* Keeps apt from reading a name as a regular expression. */
#define APT_LITERAL_NAMES "--option=APT::Cmd::Pattern-Only=true"
/* May this value of -o reach root? */
bool apt_setting_allowed(const char *setting);
/* Nothing, "=VERSION" or "/RELEASE". */
bool apt_range_valid(const char *range);

/* Files one of pip's or uv's options under the step's indexes, files or packages, if it is of such a class. */
struct verdict pip_take_option(struct arena *a, struct step *step, const struct given *given, const char *where);
/* Does something in the step make root pointless, such as a project folder? */
bool pip_is_personal(const struct step *step);
/* Reads ARGS as npm's option parser does. With UNTIL_OPERAND, as npx does. */
void npm_words(struct arena *a, strv args, bool until_operand, struct words *words);

struct verdict step_add_package(struct arena *a, struct step *step, const char *text);
struct verdict step_bad_name(struct arena *a, enum ecosystem ecosystem, const char *text, const char *form);
/* For showing: the canonical argv of an elevated step, and the typed one of any other. */
strv step_argv(struct arena *a, const struct step *step);
/* What the policy's lists refuse. */
struct verdict step_refusal(struct arena *a, const struct step *step, const struct policy *policy);
/* The hold on a package that does not come from the registry; ALLOW for one that does, or is the caller's own. */
struct verdict step_source_hold(struct arena *a, const struct step *step, const struct package *package);
/* A folder of the caller's own files, given as --find-links. */
bool index_is_local(const struct index_use *index);
struct verdict step_index_hold(struct arena *a, enum ecosystem ecosystem, const struct index_use *index,
                               const struct policy *policy);
struct verdict step_build_hold(struct arena *a, const char *name, const char *version, const char *why);
/* Every hold that can be told without a registry. */
verdictv step_offline_holds(struct arena *a, const struct step *step, const struct policy *policy);

#endif
