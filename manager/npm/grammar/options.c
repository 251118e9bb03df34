/* npm's options, read as its parser reads them: any number of dashes, shorthands, abbreviations and "no-". */
#include "manager/npm/grammar/grammar.h"

#include <strings.h>

const struct option_row npm_options[] = {
    { OPTION_KEEP,
      "global force legacy-peer-deps strict-peer-deps engine-strict dry-run omit= include= optional production "
      "only= also= dev before= min-release-age= min-release-age-exclude= tag= loglevel= json parseable "
      "bin-links prefer-dedupe install-strategy= global-style legacy-bundling cpu= os= libc= maxsockets= "
      "fetch-retries= fetch-retry-factor= fetch-retry-maxtimeout= fetch-retry-mintimeout= fetch-timeout=" },
    { OPTION_DROP,
      "location= fund audit audit-level= progress color unicode yes save save-dev save-exact save-prod "
      "save-optional save-peer save-bundle save-prefix= package-lock shrinkwrap update-notifier prefer-online "
      "prefer-offline cache-min= cache-max= foreground-scripts ignore-scripts timing long all depth= usage "
      "version versions allow-scripts= unsafe-perm allow-root omit-lockfile-registry-resolved" },
    { OPTION_OWN,
      "prefix= userconfig= globalconfig= cache= logs-dir= logs-max= umask= node-options= node-gyp= git= "
      "script-shell= shell= editor= viewer= browser proxy= https-proxy= noproxy= local-address= ca= cafile= "
      "cert= key= strict-ssl _auth= auth-type= otp= user-agent= offline link install-links workspace= "
      "workspaces workspaces-update include-workspace-root package-lock-only lockfile-version= "
      "format-package-lock rebuild-bundle scope= call= allow-directory= allow-file= allow-git= allow-remote= "
      "replace-registry-host= strict-allow-scripts dangerously-allow-all-scripts allow-scripts-pending "
      "allow-scripts-pin access= allow-same-version bypass-2fa cidr= commit-hooks description diff= "
      "diff-ignore-all-space diff-name-only diff-no-prefix diff-dst-prefix= diff-src-prefix= diff-text "
      "diff-unified= expect-result-count= expect-results expires= git-tag-version heading= if-present "
      "include-staged include-attestations init-author-email= init-author-name= init-author-url= init-license= "
      "init-module= init-type= init-version= init-private init.author.email= init.author.name= "
      "init.author.url= init.license= init.module= init.version= name= message= orgs= pack-destination= "
      "packages= preid= provenance provenance-file= read-only sbom-format= sbom-type= scopes= packages-all "
      "packages-and-scopes-permission= orgs-permission= password= token-description= searchexclude= "
      "searchlimit= searchopts= searchstaleness= sign-git-commit sign-git-tag tag-version-prefix= which= "
      "ci-name= tmp=" },
    { OPTION_INDEX, "registry=" },
    { OPTION_PACKAGE, "package=" },
    { 0 },
};

/* These take no word for their value that looks like an option. The others take any. */
static const char plain_strings[] =
    "call diff-dst-prefix diff-src-prefix editor git heading init-author-email init-author-name init-license init-type "
    "init.author.email init.author.name init.license message pack-destination preid save-prefix scope searchexclude "
    "searchopts shell tag tag-version-prefix user-agent viewer";

/* Flags that take one of these words too, if it follows. */
static const struct {
    const char *options, *words;
} flag_words[] = { { "color", "always" }, { "browser expect-results optional production workspaces yes", "null" } };

/* "short=what it stands for", with ',' between words. */
static const char shorthands[] =
    "enjoy-by=before d=loglevel,info dd=loglevel,verbose ddd=loglevel,silly quiet=loglevel,warn q=loglevel,warn "
    "s=loglevel,silent silent=loglevel,silent verbose=loglevel,verbose desc=description help=usage local=no-global "
    "n=no-yes "
    "no=no-yes porcelain=parseable readonly=read-only reg=registry iwr=include-workspace-root ws=workspaces a=all "
    "c=call "
    "f=force g=global L=location l=long m=message p=parseable C=prefix S=save B=save-bundle D=save-dev E=save-exact "
    "O=save-optional P=save-prod ?=usage H=usage h=usage v=version w=workspace y=yes";

/* Appends the words that NAME stands for. With PREFIX, NAME may be the start of exactly one shorthand. */
static bool
expand_one(struct arena *a, strv table, const char *name, bool prefix, strv *words)
{
    const char *found = NULL;
    EACH (entry, table) {
        const char *rest = text_after(*entry, name);
        if (!rest || (!prefix && *rest != '='))
            continue;
        if (found)
            return false;
        found = strchr(*entry, '=') + 1;
    }
    if (found)
        strv_extend(a, words, text_split(a, text_format(a, "--%s", found), ","));
    return found != NULL;
}

static bool
expand(struct arena *a, strv table, const char *name, strv *words)
{
    struct option_def def;
    if (!*name || option_find(a, npm_options, name, &def))
        return false;
    if (expand_one(a, table, name, false, words))
        return true;
    const char *letter = name;
    while (*letter && expand_one(a, table, text_slice(a, letter, 1), false, words))
        letter++;
    if (!*letter)
        return true;
    *words = (strv){ 0 };
    return !option_find_abbreviated(a, npm_options, name, &def) && expand_one(a, table, name, true, words);
}

/* The words still to be read, last first, so that a shorthand's words can be put back cheaply. */
static void
put_back(struct arena *a, strv *stack, strv words)
{
    for (size_t i = words.n; i-- > 0;)
        PUSH(a, *stack, words.v[i]);
}

static bool
is_value(const char *name, const char *word)
{
    size_t dashes = strspn(word, "-");
    if (dashes > 1 && !word[dashes])
        return false;
    return !text_among(name, plain_strings) || !dashes || dashes > 2 || !word[dashes];
}

static bool
is_flag_word(const char *name, const char *word)
{
    for (size_t i = 0; i < COUNT(flag_words); i++)
        if (text_among(name, flag_words[i].options) && text_among(word, flag_words[i].words))
            return true;
    return false;
}

/* With "no-" any option is a flag, but one of these still takes a word that does not look like short options. */
static bool
takes_any_word(const char *name, const char *word)
{
    return text_among(name, "browser _auth allow-scripts ca cert cidr cpu diff key libc min-release-age-exclude name "
                            "node-options noproxy orgs os otp package packages password replace-registry-host scopes "
                            "script-shell token-description workspace") &&
           word && *word && !(*word == '-' && word[1] && word[1] != '-');
}

static struct given
read_option(struct arena *a, const char *name, bool had_equals, strv *stack)
{
    struct given given = { 0 };
    bool has_no = false;
    for (; strncasecmp(name, "no-", 3) == 0; name += 3) {
        given.negated = !given.negated;
        has_no = true;
    }
    if (!option_find(a, npm_options, name, &given.option) &&
        !option_find_abbreviated(a, npm_options, name, &given.option))
        given.option = (struct option_def){ .name = name, .takes_value = had_equals, .unknown = true };

    const char *next = stack->n ? stack->v[stack->n - 1] : NULL;
    if (given.option.takes_value && !has_no) {
        given.value = next && is_value(given.option.name, next) ? stack->v[--stack->n] : "";
    } else if (text_among(next, "true false")) {
        given.negated ^= *stack->v[--stack->n] == 'f';
    } else if (is_flag_word(given.option.name, next) || takes_any_word(given.option.name, next)) {
        stack->n--;
    }
    return given;
}

void
npm_words(struct arena *a, strv args, bool until_operand, struct words *words)
{
    strv table = text_split(a, shorthands, " "), stack = { 0 };
    const char *typed = "";
    size_t unread = args.n; /* how much of the stack is still as it was typed */
    *words = (struct words){ .options_end = args.n };
    put_back(a, &stack, args);
    while (stack.n) {
        const char *word = stack.v[--stack.n];
        if (stack.n < unread) {
            unread = stack.n;
            typed = word;
        }
        bool dashes = text_only(word, "-") && word[1], operand = *word != '-' || !word[1];
        if (operand)
            PUSH(a, words->operands, word);
        if (dashes || (operand && until_operand)) {
            words->options_end = args.n - unread - 1;
            while (stack.n)
                PUSH(a, words->operands, stack.v[--stack.n]);
        }
        if (dashes || operand)
            continue;

        const char *equals = strchr(word, '='), *name = env_name(a, word + strspn(word, "-"));
        strv longer = { 0 };
        if (equals)
            PUSH(a, stack, equals + 1);
        if (until_operand && text_among(name, "p no-install"))
            name = *name == 'p' ? "package" : "no-yes";
        if (expand(a, table, name, &longer)) {
            put_back(a, &stack, longer);
            continue;
        }
        struct given given = read_option(a, name, equals != NULL, &stack);
        given.typed = typed;
        PUSH(a, words->options, given);
        unread = stack.n < unread ? stack.n : unread;
    }
}
