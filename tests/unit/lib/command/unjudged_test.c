#include "lib/command/unjudged.h"
#include "tests/unit/suite.h"

static const char *
kind_of(const char *command)
{
    strv words = text_split(a, command, " ");
    strv args = strv_from(a, words, 1);
    if (unjudged_manager_installs(words.v[0], args))
        return "install";
    if (unjudged_manager_may_install(words.v[0], args))
        return "suspect";
    return "other";
}

/* COMMANDS has commas between. */
static void
assert_all(const char *commands, const char *kind)
{
    strv all = text_split(a, commands, ",");
    EACH (command, all)
        assert_text(text_format(a, "%s: %s", *command, kind_of(*command)), text_format(a, "%s: %s", *command, kind));
}

TEST(an_unjudged_install_is_known_by_its_verb)
{
    assert_all("conda install -y a,conda env create -f e.yml,micromamba -r /opt -n x create a,mamba update --all,"
               "go install ./...,go -C sub get a,go mod download,go run -tags x example.org/a@v1 -h,go build -mod=mod,"
               "gem install a -v 1,gem3.1 i a,gem insta a,bundle,bundle --jobs 4,bundle add a,"
               "mvn test,mvn -f p.xml dependency:resolve,gradlew build,rustup target add a,"
               "hatch -C d install,"
               "pacman -S a,rpm -ivh a.rpm,cpanm A",
               "install");
}

TEST(an_installs_verb_elsewhere_in_a_command_counts_only_under_sudo)
{
    assert_all("go test -run install,go help get,bundle exec rake install,conda run -n x pip install a,"
               "conda install --dry-run a,gem install --help,gem list install,rye run pytest,"
               "rpm -q -i a,cpan --version,tasksel --list-tasks",
               "suspect");
}

TEST(a_command_that_fetches_nothing_is_no_install)
{
    assert_all("go,go version,go build ./...,go run . a@example.org,go mod edit,conda env list,gem -v,bundle -v,"
               "bundle exec rspec,mvn --version,mvn -o test,mvn -f p.xml,gradle --offline build,"
               "ls install",
               "other");
}

TEST(programs_that_call_each_other_are_one_family)
{
    assert_text(unjudged_manager_named("mamba"), "conda");
    assert_text(unjudged_manager_named("bundle"), "gem");
    assert_text(unjudged_manager_named("rye"), "rye");
    assert_null(unjudged_manager_named("gofmt"));
}
