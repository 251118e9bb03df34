/*
 * Measures the lookalike rule both ways, and at several reaches.
 *
 *   lookalike pip|npm POPULAR LEGITIMATE SQUATS
 *
 * POPULAR is a list as published. LEGITIMATE has a name on each line, and SQUATS a squat and its target.
 */
#include "lib/threat/lookalike.h"

#include "lib/base/table.h"

#include <err.h>
#include <stdio.h>

static const unsigned percents[] = { 1600, 400, 200, 100, 50 };

struct tally {
    size_t total, held[COUNT(percents)];
};

static double
microseconds(void)
{
    struct timespec t;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
    return (double)t.tv_sec * 1e6 + (double)t.tv_nsec / 1e3;
}

static const char *
read_file(struct arena *a, const char *path)
{
    struct buf text = { .arena = a };
    char chunk[65536];
    FILE *file = fopen(path, "re");
    if (!file)
        err(1, "%s", path);
    for (size_t n; (n = fread(chunk, 1, sizeof(chunk), file));)
        buf_add(&text, chunk, n);
    (void)fclose(file);
    return buf_text(&text);
}

static void
count(struct tally *tally, const struct popular *list, const struct ecosystem *e, const char *name)
{
    tally->total++;
    for (size_t i = 0; i < COUNT(percents) && lookalike_within(list, e, name, percents[i]); i++)
        tally->held[i]++;
}

/* The first word of each line of a stored list. */
static struct table
names_in(struct arena *a, const char *stored)
{
    struct table names = { 0 };
    strv lines = text_lines(a, stored);
    EACH (line, lines)
        table_put(a, &names, text_slice(a, *line, strcspn(*line, " ")), line);
    return names;
}

static void
print(const char *label, const struct tally *tally)
{
    printf("%-28s %7zu", label, tally->total);
    for (size_t i = 0; i < COUNT(percents); i++)
        printf(" %5zu %7.3f%%", tally->held[i],
               tally->total ? 100.0 * (double)tally->held[i] / (double)tally->total : 0);
    putchar('\n');
}

/* Listed names would flatter the share, so they are left out. */
static void
measure_legitimate(struct arena *a, const struct popular *list, const struct ecosystem *e, const struct table *listed,
                   strv lines)
{
    struct tally tally = { 0 };
    double start = microseconds();
    EACH (line, lines) {
        const char *name = e->name_normal(a, *line);
        if (e->name_valid(name) && !table_get(listed, name))
            count(&tally, list, e, name);
    }
    print("legitimate, held", &tally);
    printf("%.1f us a name\n", (microseconds() - start) / (double)(tally.total ? tally.total : 1));
}

static void
measure_squats(struct arena *a, const struct popular *list, const struct ecosystem *e, const struct table *listed,
               strv lines)
{
    struct tally all = { 0 }, of_listed = { 0 };
    EACH (line, lines) {
        strv pair = text_split(a, *line, TEXT_SPACE ",");
        if (pair.n != 2)
            continue;
        const char *name = e->name_normal(a, pair.v[0]);
        count(&all, list, e, name);
        if (table_get(listed, e->name_normal(a, pair.v[1])))
            count(&of_listed, list, e, name);
    }
    print("squats, caught", &all);
    print("  whose target is listed", &of_listed);
}

int
main(int argc, char **argv)
{
    SCRATCH(a);
    struct error error;
    struct popular list;
    const struct ecosystem *e = argc == 5 ? ecosystem_named(argv[1]) : NULL;
    if (e == NULL)
        errx(64, "usage: lookalike pip|npm POPULAR LEGITIMATE SQUATS");
    const char *stored = popular_import(&a, e, read_file(&a, argv[2]), &error);
    if (!stored)
        errx(1, "%s: %s", argv[2], error.text);

    double start = microseconds();
    popular_parse(&a, &list, e, stored);
    printf("%zu popular names, parsed in %.0f us\n%-28s %7s", list.count, microseconds() - start, "reach", "names");
    for (size_t i = 0; i < COUNT(percents); i++)
        printf(" %13u%%", percents[i]);
    putchar('\n');

    struct table listed = names_in(&a, stored);
    measure_squats(&a, &list, e, &listed, text_lines(&a, read_file(&a, argv[4])));
    measure_legitimate(&a, &list, e, &listed, text_split(&a, read_file(&a, argv[3]), TEXT_SPACE));
    return 0;
}
