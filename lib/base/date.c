#include "lib/base/date.h"

#include <stdlib.h>

/* Reads exactly WIDTH digits, and then one of the characters in AFTER, if that is given. */
static bool
field(const char **s, int width, const char *after, int *value)
{
    for (*value = 0; width > 0; width--, (*s)++) {
        if (**s < '0' || **s > '9')
            return false;
        *value = *value * 10 + (**s - '0');
    }
    return !after || (**s && strchr(after, *(*s)++));
}

static bool
zone_offset(const char *s, int *seconds)
{
    int hours, minutes, sign = *s == '-' ? -1 : 1;
    *seconds = 0;
    if (!*s || text_among(s, "Z z"))
        return true;
    if (!strchr("+-", *s++) || !field(&s, 2, NULL, &hours))
        return false;
    s += *s == ':';
    if (!field(&s, 2, NULL, &minutes) || *s)
        return false;
    *seconds = sign * (hours * 3600 + minutes * 60);
    return true;
}

time_t
date_parse(const char *s)
{
    int year, month, day, hour = 0, minute = 0, second = 0, offset = 0;
    if (!s || !field(&s, 4, "-", &year) || !field(&s, 2, "-", &month) || !field(&s, 2, NULL, &day))
        return 0;
    if (*s) {
        if (!strchr("Tt ", *s++) || !field(&s, 2, ":", &hour) || !field(&s, 2, ":", &minute) ||
            !field(&s, 2, NULL, &second))
            return 0;
        if (!zone_offset(*s == '.' ? s + 1 + strspn(s + 1, TEXT_DIGITS) : s, &offset))
            return 0;
    }
    static const int before[] = { 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365 };
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    if (year < 1971 || month < 1 || month > 12 || day < 1 ||
        day > before[month] - before[month - 1] + (leap && month == 2) || hour > 23 || minute > 59 || second > 60)
        return 0;
    int leap_days = (year - 1969) / 4 - (year - 1901) / 100 + (year - 1601) / 400;
    time_t days = (year - 1970) * 365 + leap_days + before[month - 1] + (leap && month > 2) + day - 1;
    return ((days * 24 + hour) * 60 + minute) * 60 + second - offset;
}

const char *
date_stamp(struct arena *a, time_t t)
{
    struct tm tm;
    if (!t || !gmtime_r(&t, &tm))
        return NULL;
    return text_format(a, "%04d-%02d-%02dT%02d:%02d:%02dZ", tm.tm_year + 1900, tm.tm_mon + 1, tm.tm_mday, tm.tm_hour,
                       tm.tm_min, tm.tm_sec);
}

const char *
date_day(struct arena *a, time_t t)
{
    const char *stamp = date_stamp(a, t);
    return stamp ? text_slice(a, stamp, strcspn(stamp, "T")) : "an unknown day";
}

static const struct unit {
    char letter;
    time_t seconds;
    const char *name;
} units[] = {
    { 'd', DAY, "day" }, { 'h', 3600, "hour" }, { 'm', 60, "minute" }, { 's', 1, "second" }, { 'w', 7L * DAY, NULL }
};

static const char *
in_units(struct arena *a, time_t seconds, const struct unit *unit)
{
    long long n = seconds / unit->seconds;
    return text_format(a, "%lld %s%s", n, unit->name, n == 1 ? "" : "s");
}

const char *
date_ago(struct arena *a, time_t then, time_t now)
{
    if (then > now)
        return "in the future";
    const struct unit *unit = units;
    while (unit->seconds > 1 && now - then < unit->seconds)
        unit++;
    return text_format(a, "%s ago", in_units(a, now - then, unit));
}

const char *
duration_words(struct arena *a, time_t seconds)
{
    const struct unit *unit = units;
    while (seconds % unit->seconds)
        unit++;
    return in_units(a, seconds, unit);
}

bool
duration_parse(const char *s, time_t *seconds)
{
    size_t digits = s ? strspn(s, TEXT_DIGITS) : 0;
    *seconds = 0;
    for (size_t i = 0; digits && digits <= 8 && i < COUNT(units); i++)
        if ((s[digits] | 0x20) == units[i].letter && !s[digits + 1]) {
            *seconds = strtol(s, NULL, 10) * units[i].seconds;
            return true;
        }
    return text_eq(s, "0");
}
