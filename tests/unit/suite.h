/* What the unit tests share. They are one program, so that there is little to link. */
#ifndef PKGWICKET_TESTS_UNIT_SUITE_H
#define PKGWICKET_TESTS_UNIT_SUITE_H

#include "lib/command/step.h"

#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>

/* Defines a test, and adds it to the program's list. */
#define TEST(name)                                                                                                     \
    static void name(void **state);                                                                                    \
    __attribute__((constructor)) static void add_##name(void)                                                          \
    {                                                                                                                  \
        suite_add((struct CMUnitTest)cmocka_unit_test(name));                                                          \
    }                                                                                                                  \
    static void name(__attribute__((unused)) void **state)

void suite_add(struct CMUnitTest test);

/* Lasts as long as the program. */
extern struct arena *const a;

#define assert_text(text, wanted) assert_string_equal(text_or((text), "(null)"), (wanted))
#define assert_holds(text, part) assert_text(strstr((text), (part)) ? (part) : (text), (part))
#define assert_verdict(verdict, wanted) assert_text(reason_of(verdict), (wanted))

/* The reason's word, or "allow" or "pass". */
const char *reason_of(struct verdict v);
const struct policy *policy_of(const char *text);
/* TEXT is JSON with ' for ". */
const struct json *json_of(const char *text);
/* "NAME RANGE" for each from the registry, "ORIGIN SOURCE" for others, with ", " between. */
const char *packages_of(const struct step *step);

#endif
